package ica

import (
	"errors"
	"math"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// Diagnosis is what the papers can say of a separator, from a stretch of its input and output alone.
type Diagnosis struct {
	Eigenvalues []float64 // of the antennas' covariance, largest first
	Objective   float64
	Certificate Certificate
	Choices     []Choice // the nonlinearity that holds each output best, and how well
}

// Diagnose examines outputs that are weightings of the antennas over the same frames, under a contrast or, for nil,
// Kurtosis. With no outputs, it gives only the eigenvalues.
func Diagnose(antennas, outputs [][]complex64, contrast Contrast) (d Diagnosis, err error) {
	heard, err := newRecording(antennas)
	if err != nil {
		return d, err
	}
	var y, z, x dsp.Tile
	whole := stretch{0, int64(heard.len())}.whole()
	subtract(heard.gather(&y, whole), mean(y))
	space := newWhite(covariance(y))
	if !finite(space.R.Norm()) {
		return d, errNotFinite
	}
	d.Eigenvalues, _ = cmat.Eigen(space.R)
	for i, v := range d.Eigenvalues {
		d.Eigenvalues[i] = math.Max(v, 0) / heard.gain / heard.gain
	}
	if len(outputs) == 0 {
		return d, nil
	}
	parted, err := newRecording(outputs)
	if err != nil || parted.len() != heard.len() || len(outputs) > space.rank() {
		return d, errors.Join(errors.New("ica: the outputs are no weighting of the antennas"), err)
	}
	theta := cmat.Polar(correlation(parted.gather(&z, whole), mix(&x, space.V, y)).UnitRows())

	d.Choices = Choose(outputs)
	contrasts := make([]Contrast, len(outputs))
	for k, choice := range d.Choices {
		contrasts[k] = choice.For(contrast)
	}
	objective := NewSampled(x, contrasts...)
	d.Objective, d.Certificate = objective.Evaluate(theta, 0).Value(), Certify(objective, theta)
	return d, nil
}

// For returns what a contrast comes to for the output that c was chosen for. nil stands for Kurtosis.
func (c Choice) For(contrast Contrast) Contrast {
	switch _, chooses := contrast.(BestCMN); {
	case chooses && c.Stable:
		return c.CMN
	case chooses || contrast == nil:
		return Kurtosis{}
	}
	return contrast
}
