//go:build !purego

package vec

// accelerated says whether the vector kernels run. Every arm64 processor has NEON.
var accelerated = true

// broad and dotsWords say what kernels may use of AVX-512.
var broad, dotsWords = false, false
