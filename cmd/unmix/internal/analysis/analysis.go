// Package analysis applies the papers' diagnostics to the start of a recording, and gives them as text, JSON or plots.
package analysis

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream/report"
)

// MostSamples is how much of each channel is read: as much as the streaming separator sees before it first decides.
const MostSamples = ica.DefaultLookAhead

const (
	version       = 1    // of the JSON; it changes only when a key loses its meaning
	fewestSamples = 1024 // with fewer, the standard error of a kurtosis nears 0.1
)

// Analysis is what was found. It marshals as the command's JSON.
type Analysis struct {
	Version     int           `json:"version"`
	Input       report.Input  `json:"input"`
	Method      report.Method `json:"method"`
	Samples     int           `json:"samples"` // from the start, on each channel
	Damaged     int           `json:"damaged"` // samples left out, since some channel was NaN, infinite or absurd
	Eigenvalues []Number      `json:"eigenvalues_db"`
	Stations    []Station     `json:"stations"`
	Certificate *Certificate  `json:"certificate"` // nil if there was nothing to part

	silent bool
	method ica.Method
}

// Certificate is an ica.Certificate, with the run that led to it.
type Certificate struct {
	Contrasts        []string  `json:"contrasts"` // each station's term of the objective
	Iterations       int       `json:"iterations"`
	Converged        bool      `json:"converged"`
	Objective        []float64 `json:"objective"` // at the start, and after each iteration
	Residual         Number    `json:"residual"`
	Stationary       bool      `json:"stationary"`
	LeastEigenvalue  Number    `json:"least_eigenvalue"`
	PositiveDefinite bool      `json:"positive_definite"`
	LargestStep      Number    `json:"largest_step"`
	LeastCurvature   Number    `json:"least_curvature"`
	MostCurvature    Number    `json:"most_curvature"`
	Kind             ica.Kind  `json:"kind"`
}

// Number is a figure that may be unbounded.
type Number float64

// MarshalJSON gives null for what JSON cannot hold.
func (n Number) MarshalJSON() ([]byte, error) {
	if !(math.Abs(float64(n)) <= math.MaxFloat32) {
		return []byte("null"), nil
	}
	return json.Marshal(float32(n))
}

func decibels(power float64) Number { return Number(10 * math.Log10(power)) }

// Of reads the start of a source, and separates it into the given number of stations, or for 0 as many as it finds.
func Of(ctx context.Context, source hw.Source, method ica.Method, stations int) (*Analysis, error) {
	antennas, err := readStart(ctx, source)
	if err != nil {
		return nil, err
	}
	a := &Analysis{
		Version: version, Input: report.InputOf(source.Info()), Method: report.MethodOf(method),
		Samples: len(antennas[0]), Stations: []Station{}, silent: true, method: method,
	}
	if a.Samples < fewestSamples {
		return nil, fmt.Errorf("%s: %d samples are too few to analyze: record at least %d", a.Input.Name, a.Samples, fewestSamples)
	}
	if a.Damaged = dropDamaged(antennas); len(antennas[0]) < fewestSamples {
		return nil, fmt.Errorf("%s: %d of the first %d samples are NaN, infinite or absurd: check the sample type",
			a.Input.Name, a.Damaged, a.Samples)
	}
	for _, y := range antennas {
		a.silent = a.silent && slices.Equal(y[1:], y[:len(y)-1])
	}
	if a.silent {
		a.Eigenvalues = slices.Repeat([]Number{decibels(0)}, len(antennas))
		return a, nil
	}
	if err := a.separate(antennas, stations); err != nil {
		return nil, fmt.Errorf("%s: %w", a.Input.Name, err)
	}
	return a, nil
}

// readStart returns up to MostSamples of each channel, with any gaps closed.
func readStart(ctx context.Context, source hw.Source) ([][]complex64, error) {
	antennas, raw := make([][]complex64, source.Info().Layout.Channels), dsp.Bytes(make([]complex64, MostSamples))
	for len(antennas[0]) < MostSamples {
		b, err := source.Read(ctx)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		wanted := dsp.Block{Layout: b.Layout, Data: b.Frames(0, min(b.Len(), MostSamples-len(antennas[0])))}
		for i, y := range antennas {
			antennas[i] = append(y, make([]complex64, wanted.Len())...)
			wanted.Channel(raw, i)
			b.Layout.Format.Decode(antennas[i][len(y):], raw)
		}
		b.Release()
	}
	return antennas, nil
}

// dropDamaged removes each frame with a value that is not a signal's, and counts them. Zeroing just that value would
// leave a click on one antenna, which passes for a station.
func dropDamaged(antennas [][]complex64) (dropped int) {
	sound := func(v float32) bool { return max(v, -v) < dsp.Absurd }
	for t := range antennas[0] {
		if slices.ContainsFunc(antennas, func(y []complex64) bool { return !sound(real(y[t])) || !sound(imag(y[t])) }) {
			dropped++
			continue
		}
		for _, y := range antennas {
			y[t-dropped] = y[t]
		}
	}
	for i, y := range antennas {
		antennas[i] = y[:len(y)-dropped]
	}
	return dropped
}

func (a *Analysis) separate(antennas [][]complex64, stations int) error {
	const stationary = 0.02 // the residual under which the rest of a certificate is taken to hold
	if len(antennas) == 1 {
		stations = 1
	}
	outputs, model, err := ica.Separate(antennas, ica.BatchOptions{Solver: ica.Solver{Method: a.method}, Stations: stations})
	if err != nil {
		return err
	}
	for _, power := range model.Eigenvalues {
		a.Eigenvalues = append(a.Eigenvalues, decibels(power))
	}
	a.Stations = describe(outputs, model.Mixing)
	if len(outputs) == 0 || len(antennas) == 1 {
		return nil
	}

	c := &Certificate{Converged: model.Converged, Objective: []float64{}}
	var contrasts []ica.Contrast
	for _, s := range a.Stations {
		contrast := s.contrast(a.method.Contrast, ica.Kurtosis{})
		contrasts, c.Contrasts = append(contrasts, contrast), append(c.Contrasts, fmt.Sprint(contrast))
	}
	for _, step := range model.Trace {
		c.Objective = append(c.Objective, step.Value)
	}
	starts := 1 // points of the trace that no iteration led to
	if a.method.Orthogonalization == ica.Deflation {
		starts = len(outputs)
	}
	c.Iterations = max(len(model.Trace)-starts, 0)

	found, err := ica.CertifyUnmixing(antennas, model.Unmixing, contrasts...)
	if err != nil {
		return err
	}
	c.Residual, c.Stationary = Number(found.Residual), found.Residual < stationary
	c.LeastEigenvalue, c.PositiveDefinite = Number(slices.Min(found.Eigenvalues)), found.PositiveDefinite
	c.LargestStep, c.Kind = Number(found.LargestStep), found.Kind
	c.LeastCurvature, c.MostCurvature = Number(found.LeastCurvature), Number(found.MostCurvature)
	a.Certificate = c
	return nil
}
