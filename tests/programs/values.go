// Maps, interfaces, errors and channels whose contents are known by construction.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"
)

type point struct{ x, y int }
type label string
type rows []int
type table map[string]int
type wide struct{ cells [20]int }
type refusal struct{ code int }

func (r refusal) Error() string { return "refused" }

var (
	none    map[string]int
	empty   = map[string]int{}
	one     = table{"a": 1}
	squares = map[int]int{}
	growing = map[int]int{}
	large   = map[wide]wide{{[20]int{1}}: {[20]int{2}}}
	cycle   = map[string]any{"depth": 1}
	name    = label("orders")
	counts  = rows{1, 2}

	nothing any
	things      = []any{7, "text", 1.5, label("x"), table{"b": 2}, table(nil), nil}
	origin      = point{3, 4}
	pointer any = &origin

	fine    error
	plain         = errors.New("no rows")
	wrapped       = fmt.Errorf("load: %w", plain)
	own     error = refusal{403}
	missing error

	unmade chan int
	queue  = make(chan int, 3)
	done   = make(chan struct{})
)

//go:noinline
func fail(index map[string]int, err error, item any, jobs chan int) {
	if len(os.Args) > 0 {
		crash()
	}
	fmt.Println(index, err, item, jobs)
}

//go:noinline
func crash() { panic("stop") }

func main() {
	if len(os.Args) > 1 {
		fmt.Println("ready")
		time.Sleep(time.Minute)
	}
	for i := 0; i < 3000; i++ {
		squares[i] = i * i
	}
	for i := 0; i < 3000; i += 2 {
		delete(squares, i)
	}
	// Just past a doubling of the buckets, so that most entries are still in the old ones.
	for i := 0; i < 835; i++ {
		growing[i] = -i
	}
	cycle["self"] = cycle
	_, missing = os.Open("/no/such")
	for i := 1; i <= 5; i++ {
		if queue <- i; i <= 3 {
			<-queue
		}
	}
	close(done)
	fail(table{"secret": len(os.Args)}, errors.New("secret"), 7, queue)
	runtime.KeepAlive([]any{&none, &empty, &one, &large, &name, &counts, &nothing, &things, &pointer, &fine, &wrapped, &own, &missing, &unmade})
	fmt.Println(none, empty, one, large, name, counts, nothing, things, pointer, fine, wrapped, own, missing, unmade)
}
