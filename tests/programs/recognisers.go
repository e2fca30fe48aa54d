// A panic with text that is made at run time.
package main

import "os"

func main() {
	panic(os.Args[1])
}
