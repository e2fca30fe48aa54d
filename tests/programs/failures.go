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

type padded struct {
	small int32
	large int
}

//go:noinline
func same(n int) int { return n }

//go:noinline
func measure(text string) int { return len(text) }

//go:noinline
func collect() {
	runtime.GC()
	panic("collected")
}

// When it calls collect, the slots of count, freed and both are out of date.
//
//go:noinline
func outdate(count int, kept int, freed string, both row, gaps padded) {
	sink += measure(freed) + measure(freed)
	if sink != 0 {
		count = same(2)
	}
	sink += count + both.id + both.size
	first, second := same(same(3)+same(2)+same(1)+same(1)), same(8)
	collect()
	sink += kept + first + second + int(gaps.small) + gaps.large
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
	case "stale":
		outdate(1, 3, fmt.Sprint(name, 1), row{4, 5}, padded{6, 9})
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
