// Fails in the way that its argument names.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"
	"unsafe"
)

type row struct{ id, size int }

var table *row
var sink int
var ways = map[string]func(){}

func put(size int) { table.size = size }

//go:noinline
func store(size int) { put(size) }

//go:noinline
func pick(rows []int, at int) int { return rows[at] }

//go:noinline
func divide(by int) int { return 100 / by }

//go:noinline
func reject(name string, rows []int, data []byte) {
	if len(rows) > 3 {
		panic(fmt.Errorf("too many for %s", name))
	}
	if len(rows) > 2 {
		panic(fmt.Errorf("no table %s", name))
	}
	if len(rows) > 1 {
		panic(errors.New("table is closed"))
	}
	panic(-len(data))
}

//go:noinline
func apply(name string, rows []int, data []byte) {
	reject(name, rows, data)
	reject(name, rows, data)
}

//go:noinline
func recurse(depth int) int { return recurse(depth+1) + 1 }

//go:noinline
func spin() {
	os.Stdout.WriteString("ready\n")
	for {
		sink += int(time.Now().UnixNano())
	}
}

//go:noinline
func serve(way string, name string) {
	switch way {
	case "nil":
		store(1)
	case "wild":
		table = (*row)(unsafe.Pointer(uintptr(0x12345000)))
		store(1)
	case "index":
		sink = pick([]int{1, 2, 3}, len(name))
	case "divide":
		sink = divide(sink)
	case "many":
		apply(name, []int{1, 2, 3, 4}, nil)
	case "missing":
		apply(name, []int{1, 2, 3}, []byte("secret"))
	case "closed":
		apply(name, []int{1, 2}, nil)
	case "number":
		apply(name, nil, []byte("secret"))
	case "again":
		defer func() { panic("again") }()
		store(1)
	case "unlock":
		new(sync.Mutex).Unlock()
	case "overflow":
		debug.SetMaxStack(16 << 10)
		recurse(0)
	case "spin":
		spin()
	default:
		ways[way]()
	}
}

// The failure is on another thread than the first.
func init() { runtime.LockOSThread() }

func main() {
	if os.Args[1] == "deadlock" {
		select {}
	}
	go serve(os.Args[1], os.Args[len(os.Args)-1])
	time.Sleep(time.Minute)
}
