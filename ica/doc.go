// Package ica separates stations that share a frequency, blind, by complex independent component analysis.
//
// A [Separator] takes the samples of two or more antennas and gives a lane for each station. It needs no array
// geometry, calibration, pilots or knowledge of the modulation. A [Learner] is the same for callers that hold
// [dsp.Block] values and apply the weights on goroutines of their own.
//
// The package does no I/O, starts no goroutines and reads no clock: the same samples always give the same output.
//
// # Notation
//
// Rows are outputs. The antennas y, of covariance R, are whitened to x = V·y, and the outputs are z = Θ·x = W·y.
// Equation numbers are those of A. T. Erdogan, "On the Convergence of ICA Algorithms With Symmetric
// Orthogonalization", IEEE Trans. Signal Processing, 2009, whose Θ is the transpose of ours.
package ica
