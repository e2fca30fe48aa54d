// More ways for failures.go, through C.
package main

// int fault_in_c(int row);
// int call_back(int depth);
// void call_back_on_thread(void);
// void abort_in_c(void);
import "C"

var innermost = func() { store(1) }

//export calledBack
func calledBack(depth C.int) {
	if depth > 0 {
		C.call_back(depth - 1)
	}
	innermost()
}

func init() {
	ways["c"] = func() { C.fault_in_c(21) }
	ways["abort"] = func() { C.abort_in_c() }
	ways["callback"] = func() { C.call_back(1) }
	ways["nested"] = func() { innermost = ways["c"]; C.call_back(1) }
	ways["thread"] = func() { C.call_back_on_thread() }
}
