//go:build !purego

package vec

import "golang.org/x/sys/cpu"

// accelerated says whether the vector kernels run.
var accelerated = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// broad says whether kernels may use AVX-512.
var broad = cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasBMI2

// dotsWords says whether AVX-512 can multiply and add 16-bit words.
var dotsWords = cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VNNI
