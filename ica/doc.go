// Package ica separates stations that share a frequency, blind, by complex independent component analysis.
//
// It needs no array geometry, calibration, pilots or knowledge of the modulation.
//
//   - [Separate] takes a whole recording, and returns the stations and a [Model].
//   - A [Separator] takes a stream, follows the channel as it changes, and gives a lane for each station. A [Learner] is
//     the same for callers that hold [dsp.Block] values and apply the weights on goroutines of their own.
//
// Both are automatic by default. A [Method] makes them run one algorithm instead, combined from a [Contrast], an
// [Update] and an [Orthogonalization]. A [Solver] runs such an algorithm on any [Objective], [Certify] says what kind of
// point it has reached, and [StabilityOf] says whether a nonlinearity can hold a source.
//
// The package does no I/O, starts no goroutines and reads no clock: the same samples always give the same output, with
// or without the second core that a [Pair] lends.
//
// # Notation
//
// Rows are outputs. The antennas y, of covariance R, are whitened to x = V·y, and the outputs are z = Θ·x = W·y.
// Equation numbers are those of two papers, which have outputs in columns:
//
//   - A. T. Erdogan, "On the Convergence of ICA Algorithms With Symmetric Orthogonalization", IEEE Trans. Signal
//     Processing, 2009.
//   - M. Novey and T. Adalı, "Stability Analysis of Complex-Valued Nonlinearities for Maximization of Nongaussianity".
package ica
