package figure

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// Landscape maps a finite function over the complex plane, out to ±reach, from blue for low to red for high. The title
// gains the range of the colours. Each mark is drawn as a cross.
func Landscape(labels Labels, reach float64, height func(w complex128) float64, marks ...complex128) *plot.Plot {
	const (
		cells  = 40 // along each side, between the points where height is evaluated
		pixels = 8 * cells
		bands  = 20 // of colour, whose edges serve as contours
	)
	var heights []float64 // by rows, from the top
	at := func(i int) float64 { return reach * (2*float64(i)/cells - 1) }
	for row := range cells + 1 {
		for column := range cells + 1 {
			heights = append(heights, height(complex(at(column), -at(row))))
		}
	}
	low, high := slices.Min(heights), slices.Max(heights)

	scale := moreland.SmoothBlueRed()
	scale.SetMax(1)
	picture := image.NewPaletted(image.Rect(0, 0, pixels, pixels), scale.Palette(bands).Colors())
	for y := range pixels {
		for x := range pixels {
			row, down := math.Modf((float64(y) + 0.5) * cells / pixels)
			column, across := math.Modf((float64(x) + 0.5) * cells / pixels)
			above := heights[int(row)*(cells+1)+int(column):]
			below := above[cells+1:]
			h := between(between(above[0], above[1], across), between(below[0], below[1], across), down)
			if h > low && high > low {
				picture.SetColorIndex(x, y, uint8(min(bands*(h-low)/(high-low), bands-1)))
			}
		}
	}

	labels.Title += fmt.Sprintf("\nblue %.3g to red %.3g", low, high)
	p := newPlot(labels)
	p.X.Padding, p.Y.Padding = 0, 0
	crosses := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: color.Black, Radius: 5, Shape: draw.PlusGlyph{}}}
	for _, w := range marks {
		crosses.XYs = append(crosses.XYs, plotter.XY{X: real(w), Y: imag(w)})
	}
	p.Add(plotter.NewImage(picture, -reach, -reach, reach, reach), crosses)
	return p
}

func between(a, b, share float64) float64 { return a + share*(b-a) }
