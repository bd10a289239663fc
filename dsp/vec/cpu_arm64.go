//go:build !purego

package vec

// accelerated says whether the vector kernels run. Every arm64 processor has NEON.
var accelerated = true

// broad says whether kernels may use AVX-512.
var broad = false
