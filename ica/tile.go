package ica

import (
	"sync"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// This file joins the complex matrices of the mathematics to the real matrices of the kernels.

// realForm returns the real matrix that acts on (I, Q) pairs as W acts on complex columns, in room if it fits.
func realForm(room []float32, W cmat.Matrix) vec.Matrix {
	m := vec.Dense(resize(room, 4*len(W.Data)), 2*W.Rows, 2*W.Cols)
	for i := range W.Rows {
		upper, lower := m.Row(2*i), m.Row(2*i+1)
		for j, w := range W.Row(i) {
			re, im := float32(real(w)), float32(imag(w))
			upper[2*j], upper[2*j+1] = re, -im
			lower[2*j], lower[2*j+1] = im, re
		}
	}
	return m
}

// mix sets dst to W·x and returns it.
func mix(dst *dsp.Tile, W cmat.Matrix, x dsp.Tile) dsp.Tile {
	dst.Resize(W.Rows, x.Len())
	mixInto(*dst, W, x)
	return *dst
}

var formsPool = sync.Pool{New: func() any { return new([]float32) }}

func mixInto(dst dsp.Tile, W cmat.Matrix, x dsp.Tile) {
	room, _ := formsPool.Get().(*[]float32)
	defer formsPool.Put(room)
	form := realForm(*room, W)
	*room = form.Data
	vec.Mul(dst.Matrix, form, x.Matrix, nil)
}

// correlation returns E[a·bᴴ].
func correlation(a, b dsp.Tile) cmat.Matrix {
	return correlationIn(cmat.New(a.Channels(), b.Channels()), a, b)
}

func correlationIn(m cmat.Matrix, a, b dsp.Tile) cmat.Matrix {
	return average(m, a.Len(), func(sums []float64) { vec.Correlate(sums, a.Matrix, b.Matrix) })
}

// covariance returns E[x·xᴴ], to float64 precision.
func covariance(x dsp.Tile) cmat.Matrix { return covarianceIn(cmat.New(x.Channels(), x.Channels()), x) }

func covarianceIn(m cmat.Matrix, x dsp.Tile) cmat.Matrix {
	return average(m, x.Len(), func(sums []float64) { vec.Gram(sums, x.Matrix) })
}

var sumsPool = sync.Pool{New: func() any { return new([]float64) }}

// average sets m to E[a·bᴴ] over n samples and returns it, given a kernel that sums the products of their real rows.
func average(m cmat.Matrix, n int, sum func([]float64)) cmat.Matrix {
	sums, _ := sumsPool.Get().(*[]float64)
	defer sumsPool.Put(sums)
	*sums = resize(*sums, 4*len(m.Data))
	clear(*sums)
	sum(*sums)

	scale, width := 1/float64(max(n, 1)), 2*m.Cols
	for i := range m.Rows {
		re, im, row := (*sums)[2*i*width:][:width], (*sums)[(2*i+1)*width:][:width], m.Row(i)
		for j := range row {
			row[j] = complex(scale*(re[2*j]+im[2*j+1]), scale*(im[2*j]-re[2*j+1]))
		}
	}
	return m
}

// mean returns E x.
func mean(x dsp.Tile) []complex128 {
	m, scale := make([]complex128, x.Channels()), 1/float64(max(x.Len(), 1))
	for k := range m {
		re, im := x.IQ(k)
		m[k] = complex(scale*vec.Sum(re), scale*vec.Sum(im))
	}
	return m
}

// centre subtracts x's mean from it, and returns that mean.
func centre(x dsp.Tile) []complex128 {
	means := mean(x)
	subtract(x, means)
	return means
}

// subtract takes a constant from each channel of x.
func subtract(x dsp.Tile, constants []complex128) {
	for k, c := range constants {
		if c == 0 {
			continue
		}
		re, im := x.IQ(k)
		vec.Affine(re, re, 1, float32(-real(c)))
		vec.Affine(im, im, 1, float32(-imag(c)))
	}
}

// resize returns a slice of n arbitrary elements, reusing s if it is long enough.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
