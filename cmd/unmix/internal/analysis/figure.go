package analysis

import (
	"fmt"
	"math"
	"math/cmplx"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/unmix-sdr/unmix/cmd/internal/figure"
	"github.com/unmix-sdr/unmix/ica"
)

// Figure draws the objective by iteration and, after Novey and Adalı's Figure 4, a column of landscapes for each of the
// first few stations. There must be a station.
func (a *Analysis) Figure() (figure.Grid, error) {
	const mostColumns, width, height = 8, 250, 270 // of a panel, in points
	var rows [][]*plot.Plot
	if c := a.Certificate; c != nil {
		objective, err := figure.Lines(figure.Labels{Title: "Objective: " + a.Method.Contrast, X: "iteration", Y: "J"},
			figure.Series{Y: c.Objective})
		if err != nil {
			return figure.Grid{}, err
		}
		if a.automatic() {
			objective.Title.Text = "Objective: the kurtosis core"
		}
		objective.X.Tick.Marker = plot.TickerFunc(wholeTicks)
		rows = append(rows, []*plot.Plot{objective})
	}

	var own, other []*plot.Plot
	for k, s := range a.Stations[:min(len(a.Stations), mostColumns)] {
		contrast := s.contrast(a.method.Contrast, ica.BestCMN{})
		if c, ok := contrast.(ica.CMN); ok && c.Sign == 0 { // hold the station's sign, lest the landscape fold
			if c.Sign = 1; score(c, s.excerpt, 1, s.excerpt, 0) < 0 {
				c.Sign = -1
			}
			contrast = c
		}
		labels := figure.Labels{Title: fmt.Sprintf("Station %d: %v contrast of w·s%[1]d", k+1, contrast), X: "Re w", Y: "Im w"}
		own = append(own, figure.Landscape(labels, 1.1, func(w complex128) float64 {
			return score(contrast, s.excerpt, w, s.excerpt, 0)
		}, 1))
		own[k].Add(unitCircle())
		if j := rival(a.Stations, k); j != k {
			labels.Title = fmt.Sprintf("Station %d: s%[1]d + w·s%d, at unit power", k+1, j+1)
			other = append(other, figure.Landscape(labels, 1, func(w complex128) float64 {
				gain := complex(1/math.Hypot(1, cmplx.Abs(w)), 0)
				return score(contrast, s.excerpt, gain, a.Stations[j].excerpt, gain*w)
			}, 0))
		}
	}
	if rows = append(rows, own); other != nil {
		rows = append(rows, other)
	}
	return figure.Grid{Rows: rows, Width: vg.Length(width * len(own)), Height: vg.Length(height * len(rows))}, nil
}

// unitCircle is where the constraint holds an output's own weight.
func unitCircle() *plotter.Line {
	const steps = 120
	circle := &plotter.Line{LineStyle: plotter.DefaultLineStyle}
	circle.Dashes = []vg.Length{3, 3}
	for i := range steps + 1 {
		y, x := math.Sincos(2 * math.Pi * float64(i) / steps)
		circle.XYs = append(circle.XYs, plotter.XY{X: x, Y: y})
	}
	return circle
}

// wholeTicks marks an axis that counts from 0.
func wholeTicks(_, last float64) (ticks []plot.Tick) {
	for i := 0; i <= int(last); i += int(last)/10 + 1 {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: fmt.Sprint(i)})
	}
	return ticks
}
