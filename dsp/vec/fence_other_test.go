//go:build !unix

package vec

import "testing"

// fenced returns size bytes of ordinary memory.
func fenced(_ testing.TB, size int) (memory []byte, free func()) {
	return make([]byte, size), func() {}
}
