package ica

import (
	"cmp"
	"errors"
	"fmt"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/vec"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Complex is a type of sample.
type Complex interface{ complex64 | complex128 }

// BatchOptions configure Separate. The zero value is automatic.
type BatchOptions struct {
	// Solver names a method, which then runs on all the samples. Its limits apply to a named method alone.
	Solver
	// Stations is the number of outputs; 0 finds it, or takes it from Start.
	Stations int
	// Start, unless empty, is the unmixing matrix to begin from: a row for each station and a column for each antenna.
	Start cmat.Matrix
}

// Model is what Separate learned about q antennas and p stations.
type Model struct {
	Eigenvalues []float64   // of the antennas' covariance R, largest first
	Whitening   cmat.Matrix // V, with V·R·Vᴴ = 1; q × q, less a row for each dead or repeated channel
	Unmixing    cmat.Matrix // W, p × q: the outputs are W times the antennas, and have unit variance
	Mixing      cmat.Matrix // q × p: how each antenna hears each output, R·Wᴴ
	Trace       []Iteration // of the named method; if automatic, of the kurtosis core
	Converged   bool
}

// Separate parts the stations in a recording over which the channel stands still, given a slice for each antenna.
// Noise alone gives no outputs. The automatic method learns from as many samples as the stations need, up to 131,072.
func Separate[T Complex](antennas [][]T, o BatchOptions) (outputs [][]T, model Model, err error) {
	rec, err := newRecording(antennas)
	if err != nil {
		return nil, model, err
	}
	if err := o.check(len(antennas)); err != nil {
		return nil, model, err
	}
	o.Stations = cmp.Or(o.Stations, o.Start.Rows)

	var space white
	if o.automatic() && rec.len() >= fewestToFit {
		space, model = learnAutomatically(rec, o)
	} else {
		space, model = learnByMethod(rec, o)
	}
	if space.rank() < max(o.Stations, 1) {
		return nil, Model{}, fmt.Errorf("ica: the antennas span %d dimensions, too few for %d stations; are some silent or repeated?",
			space.rank(), max(o.Stations, 1))
	}

	// Learning saw the samples times rec.gain.
	model.Eigenvalues, _ = cmat.Eigen(space.R)
	for i, v := range model.Eigenvalues {
		model.Eigenvalues[i] = max(v, 0) / rec.gain / rec.gain
	}
	model.Mixing = space.steering(model.Unmixing).T().Times(1 / rec.gain)
	model.Whitening, model.Unmixing = space.V.Times(rec.gain), model.Unmixing.Times(rec.gain)
	if outputs, err = rec.apply(model.Unmixing); err != nil {
		return nil, Model{}, err
	}
	return outputs, model, nil
}

func (o BatchOptions) check(channels int) error {
	switch {
	case o.Stations < 0 || max(o.Stations, o.Start.Rows) > channels:
		return fmt.Errorf("ica: %d stations; %d antennas part from 1 to %[2]d", cmp.Or(o.Stations, o.Start.Rows), channels)
	case o.Start.Rows > 0 && o.Stations > 0 && o.Start.Rows != o.Stations:
		return fmt.Errorf("ica: a start with %d rows for %d stations", o.Start.Rows, o.Stations)
	case o.Start.Rows > 0:
		if err := checkWeights(o.Start, channels); err != nil {
			return err
		}
	}
	if o.automatic() && (o.MaxIterations != 0 || o.Tolerance != 0) {
		return errors.New("ica: MaxIterations and Tolerance need a named method")
	}
	return o.Solver.check()
}

func checkWeights(W cmat.Matrix, channels int) error {
	if W.Rows < 1 || W.Rows > channels || W.Cols != channels || len(W.Data) != W.Rows*W.Cols || !finite(W.Norm()) {
		return fmt.Errorf("ica: weights of %d × %d; they are finite, with a column for each of %d antennas", W.Rows, W.Cols, channels)
	}
	return nil
}

// learnAutomatically treats the recording as one run of the streaming separator.
func learnAutomatically[T Complex](rec *recording[T], o BatchOptions) (white, Model) {
	r := run{reader: &reader{frames: rec, keepsImpulses: true}, before: precedent{W: o.Start}}
	r.fitter = fitter{bandwidth: 1, stations: o.Stations, thorough: o.Start.Rows > 0, batch: true}
	whole := stretch{0, int64(rec.len())}
	r.reader.findCarrier(whole)
	r.begin(whole, false)
	W, space := r.weights()
	return space, Model{Unmixing: W, Trace: r.fitter.core.Trace, Converged: r.fitter.core.Converged}
}

func learnByMethod[T Complex](rec *recording[T], o BatchOptions) (white, Model) {
	x, space := whiten(rec)
	stations := o.Stations
	if stations == 0 && rec.len() < fewestToFit {
		stations = space.rank()
	} else if stations == 0 {
		_, counted := learnAutomatically(rec, BatchOptions{})
		stations = counted.Unmixing.Rows
	}
	if stations == 0 || stations > space.rank() {
		return space, Model{Unmixing: cmat.New(0, space.R.Cols), Converged: true}
	}

	var start cmat.Matrix
	if o.Start.Rows > 0 {
		start = o.Orthogonalization.Apply(space.rows(o.Start))
	} else { // among the dimensions that stand highest over the noise
		_, axes := cmat.Eigen(space.ofNoise(space.noiseBound()))
		for k := range axes.Rows { // rounding picks their phases, and would give each processor a start of its own
			cmplxs.Scale(cmplx.Rect(1, -cmplx.Phase(cmplxs.MaxAbs(axes.Row(k)))), axes.Row(k))
		}
		start = askew(stations).Mul(axes.Slice(axes.Rows-stations, axes.Rows))
	}
	solution := o.solveSampled(x, start, new(dsp.Tile))
	return space, Model{Unmixing: space.weights(solution.Theta), Trace: solution.Trace, Converged: solution.Converged}
}

// whiten returns a recording's samples, mean-free and white.
func whiten[T Complex](rec *recording[T]) (dsp.Tile, white) {
	y := rec.gather(new(dsp.Tile), stretch{0, int64(rec.len())}.whole())
	for i := range y.Rows {
		vec.Blank(y.Row(i), y.Row(i), dsp.Absurd)
	}
	centre(y)
	space := newWhite(covariance(y))
	return mix(new(dsp.Tile), space.V, y), space
}

// CertifyUnmixing examines any separator W on a recording, under one contrast for all outputs or one for each, or
// Kurtosis. The objective is that of the matrix with orthonormal rows that W is nearest to once the antennas are white.
func CertifyUnmixing[T Complex](antennas [][]T, W cmat.Matrix, contrasts ...Contrast) (Certificate, error) {
	rec, err := newRecording(antennas)
	if err != nil {
		return Certificate{}, err
	}
	err = checkWeights(W, len(antennas))
	for _, c := range contrasts {
		err = cmp.Or(err, Method{Contrast: c}.check())
	}
	if err != nil {
		return Certificate{}, err
	}
	x, space := whiten(rec)
	if space.rank() < W.Rows {
		return Certificate{}, fmt.Errorf("ica: the antennas span %d dimensions, too few for %d outputs", space.rank(), W.Rows)
	}
	return Certify(NewSampled(x, contrasts...), space.rows(W)), nil
}
