//go:build !(amd64 || arm64) || purego

package vec

// accelerated says whether the vector kernels run.
var accelerated = false

// broad and dotsWords say what kernels may use of AVX-512.
var broad, dotsWords = false, false
