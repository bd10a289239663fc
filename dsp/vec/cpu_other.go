//go:build !(amd64 || arm64) || purego

package vec

// accelerated says whether the vector kernels run.
var accelerated = false

// broad says whether kernels may use AVX-512.
var broad = false
