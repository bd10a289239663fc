package web

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/unmix-sdr/unmix/ica"
)

// diagnostics is an ica.Diagnosis, with its names in JSON.
type diagnostics struct {
	Eigenvalues []float64    `json:"eigenvalues_db"`
	Objective   *float64     `json:"objective,omitempty"`
	Certificate *certificate `json:"certificate,omitempty"`
	Stability   []stability  `json:"stability"`
}

type certificate struct {
	Kind             ica.Kind `json:"kind"`
	Residual         float64  `json:"residual"`
	PositiveDefinite bool     `json:"positive_definite"`
	MostCurvature    float64  `json:"most_curvature"`
}

type stability struct {
	ID           int     `json:"id"`
	Nonlinearity string  `json:"nonlinearity"`
	Index        float64 `json:"index"`
	Stable       bool    `json:"stable"`
}

// diagnosed is the latest diagnostics, which all viewers share.
type diagnosed struct {
	mu sync.Mutex
	at time.Time
	diagnostics
}

func (s *Scope) diagnostics() diagnostics {
	const every = 400 * time.Millisecond
	s.diagnosed.mu.Lock()
	defer s.diagnosed.mu.Unlock()
	if time.Since(s.diagnosed.at) > every {
		s.diagnosed.diagnostics, s.diagnosed.at = s.diagnose(), time.Now()
	}
	return s.diagnosed.diagnostics
}

// diagnose examines the latest excerpt. A scan has none, and its band has only eigenvalues.
func (s *Scope) diagnose() diagnostics {
	const widestIndex = 100 // under a circular G it is unbounded
	var antennas, outputs [][]complex64
	e := s.receiver.Runner().Snapshot().Excerpt
	if e != nil && len(e.Antennas) > 1 {
		antennas = e.Antennas
		for _, station := range e.Stations {
			outputs = append(outputs, e.Lanes[station.Lane])
		}
	} else if input := s.glimpse.take(); input != nil {
		antennas = input.Rows()
	}
	found, err := ica.Diagnose(antennas, outputs, s.receiver.Runner().Method().Contrast)
	d := diagnostics{Eigenvalues: []float64{}, Stability: []stability{}}
	for _, power := range found.Eigenvalues {
		d.Eigenvalues = append(d.Eigenvalues, rounded(10*math.Log10(max(power, silence)), 1))
	}
	if c := found.Certificate; err == nil && len(outputs) > 0 && !slices.ContainsFunc(c.Eigenvalues, math.IsNaN) {
		d.Objective = new(rounded(found.Objective, 4))
		d.Certificate = &certificate{c.Kind, rounded(c.Residual, 4), c.PositiveDefinite, rounded(c.MostCurvature, 3)}
	}
	for k, choice := range found.Choices {
		d.Stability = append(d.Stability, stability{e.Stations[k].ID, fmt.Sprint(choice.CMN.G), rounded(min(choice.Stability.Index, widestIndex), 2), choice.Stable})
	}
	return d
}
