// Package figure draws line plots and landscapes in one style, and lays them out as PNG or SVG.
package figure

import (
	"bytes"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Labels name a plot and its axes.
type Labels struct{ Title, X, Y string }

func newPlot(labels Labels) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = labels.Title, labels.X, labels.Y
	p.Title.Padding, p.Legend.Padding = 4, 2
	for style, size := range map[*draw.TextStyle]vg.Length{
		&p.Title.TextStyle: 11, &p.Legend.TextStyle: 9,
		&p.X.Label.TextStyle: 10, &p.Y.Label.TextStyle: 10, &p.X.Tick.Label: 9, &p.Y.Tick.Label: 9,
	} {
		style.Font.Variant, style.Font.Size = "Sans", size
	}
	return p
}

// Series is one curve.
type Series struct {
	Name string    // for the legend; empty for none
	X, Y []float64 // finite; a nil X counts 0, 1, 2 and so on
}

// Okabe and Ito's colours, which the colour-blind can tell apart.
var inks = []color.RGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255},
}

// Lines plots curves, and marks the points of short ones. The caller may go on to set scales and the legend's place.
func Lines(labels Labels, curves ...Series) (*plot.Plot, error) {
	const mostMarked = 40
	p, grid := newPlot(labels), plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	p.Add(grid)
	for k, curve := range curves {
		xys := make(plotter.XYs, len(curve.Y))
		for i, y := range curve.Y {
			if xys[i] = (plotter.XY{X: float64(i), Y: y}); curve.X != nil {
				xys[i].X = curve.X[i]
			}
		}
		line, points, err := plotter.NewLinePoints(xys)
		if err != nil {
			return nil, fmt.Errorf("plotting %s: %w", labels.Title, err)
		}
		line.Color, line.Width = inks[k%len(inks)], 1.5
		points.GlyphStyle = draw.GlyphStyle{Color: line.Color, Radius: 2.2, Shape: draw.CircleGlyph{}}
		p.Add(line)
		if len(xys) <= mostMarked {
			p.Add(points)
		}
		if curve.Name != "" {
			p.Legend.Add(curve.Name, line)
		}
	}
	return p, nil
}

// Grid is rows of plots. Each row's plots share its width equally; a nil one leaves a space.
type Grid struct {
	Rows          [][]*plot.Plot
	Width, Height vg.Length // of the whole, in points
}

// CheckName returns an error unless a file's name says which format to write.
func CheckName(path string) error {
	_, err := Grid{Width: 1, Height: 1}.canvas(path)
	return err
}

func (g Grid) canvas(path string) (vg.CanvasWriterTo, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(g.Width, g.Height), vgimg.UseDPI(144))}, nil
	case ".svg":
		return vgsvg.New(g.Width, g.Height), nil
	}
	return nil, fmt.Errorf("%s: a plot's name ends in .png or .svg", path)
}

// Save writes the grid as PNG or SVG, by the extension. Unless told to replace a file, it fails with fs.ErrExist.
func (g Grid) Save(path string, replace bool) error {
	const margin = 8
	canvas, err := g.canvas(path)
	if err != nil {
		return err
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	for y, row := range g.Rows {
		tiles := draw.Tiles{Rows: len(g.Rows), Cols: len(row)}
		for x, p := range row {
			if p != nil {
				p.Draw(draw.Crop(tiles.At(page, x, y), margin, -margin, margin, -margin))
			}
		}
	}
	var content bytes.Buffer
	if _, err := canvas.WriteTo(&content); err != nil {
		return err
	}
	if !replace {
		claimed, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		claimed.Close()
	}
	return os.WriteFile(path, content.Bytes(), 0o666)
}
