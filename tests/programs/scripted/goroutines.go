// Go's maps, channels and interfaces in a frame that aborts, beside goroutines that wait.
package main

import (
	"errors"
	"runtime"
	"syscall"
	"time"
	"unsafe"
)

type point struct{ x, y int }

func wait(never chan int) {
	<-never
}

func hold(name string, numbers []int, ages map[string]int, queue chan point, any interface{}, failure error) {
	// Without Go's handler, which would leave this stack.
	var action [4]uintptr
	syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGABRT), uintptr(unsafe.Pointer(&action)), 0, 8, 0, 0)
	syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGABRT)
	runtime.KeepAlive([]interface{}{name, numbers, ages, queue, any, failure})
}

func main() {
	never := make(chan int)
	go wait(never)
	time.Sleep(50 * time.Millisecond)
	queue := make(chan point, 4)
	queue <- point{1, 2}
	queue <- point{3, 4}
	hold("text", []int{1, 2, 3}, map[string]int{"Ann": 31, "Bob": 42}, queue, &point{5, 6}, errors.New("failed"))
}
