// Writes profiles that have inlined and recursive frames.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

var kept [][]byte

func inlined(n int) []byte { return make([]byte, n*n%4096+64) }

//go:noinline
func recursive(depth int) {
	kept = append(kept[:len(kept)%64], inlined(depth+len(kept)))
	if depth > 0 {
		recursive(depth - 1)
	}
}

func main() {
	runtime.MemProfileRate = 4096
	cpu, _ := os.Create("cpu")
	pprof.StartCPUProfile(cpu)
	pprof.Do(context.Background(), pprof.Labels("user", "ann"), func(context.Context) {
		for start := time.Now(); time.Since(start) < time.Second; {
			recursive(12)
		}
	})
	pprof.StopCPUProfile()
	runtime.GC()
	for _, name := range []string{"heap", "allocs"} {
		file, _ := os.Create(name)
		pprof.Lookup(name).WriteTo(file, 0)
	}
}
