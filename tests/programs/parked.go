// Goroutines that no thread runs, in a deadlock or in a hang.
package main

import (
	"os"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
)

type Store struct {
	mu  sync.Mutex
	log chan int
}

//go:noinline
func (s *Store) Put(row int) {
	s.mu.Lock()
	s.log <- row
	s.mu.Unlock()
}

//go:noinline
func drain() {
	var group sync.WaitGroup
	group.Add(1)
	group.Wait()
}

//go:noinline
func publish() {
	make(chan int) <- 1
}

func read() {
	var ends [2]int
	syscall.Pipe(ends[:])
	syscall.Read(ends[0], make([]byte, 1))
}

func settle(count int) {
	stacks := make([]runtime.StackRecord, count+16)
	for parked := 0; parked < count; time.Sleep(20 * time.Millisecond) {
		parked = 0
		total, _ := runtime.GoroutineProfile(stacks)
		for _, stack := range stacks[:total] {
			if runtime.FuncForPC(stack.Stack0[0]-1).Name() == "runtime.gopark" {
				parked++
			}
		}
	}
}

func main() {
	switch os.Args[1] {
	case "drain":
		drain()
	case "publish":
		publish()
	}
	count, _ := strconv.Atoi(os.Args[1])
	store := &Store{log: make(chan int)}
	go read()
	for i := 0; i < count; i++ {
		go store.Put(i)
	}
	settle(count)
	os.Stdout.WriteString("ready\n")
	time.Sleep(time.Hour)
}
