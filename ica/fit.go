package ica

import (
	"cmp"
	"math"
	"slices"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

const (
	fewestToFit = 2 * grain // frames
	mostToFit   = 1 << 14   // frames that a fit iterates on
	mostSpectra = 128       // snippets of dsp.Bins frames
)

// sample is what a fit sees of a piece of the stream, whitened.
type sample struct {
	white
	noise        cmat.Matrix // bounds the receivers' own noise from above
	quantization float64     // the noise that rounding adds to each antenna
	x            dsp.Tile    // one frame in each stride
	stride       int
	phase        func(int) dsp.Tile // returns another of the frames in each stride, not whitened
	ghosts       cmat.Matrix        // of fading, taken out of x; empty if there are none
	mean         []complex128       // taken out of x
	notched      bool               // and so were the carriers
	carriers     cmat.Matrix        // their covariance
	snippets     dsp.Tile           // runs of consecutive frames
	spectrogram  dsp.Tile           // of the snippets
}

// independent returns the number of independent samples in x, of something that persists for the given frames.
func (s *sample) independent(persistence float64) float64 {
	return float64(s.x.Len()) / (1 + max(persistence-1, 0)/float64(s.stride))
}

// precedent is what the last fit knew, which the next may start from.
type precedent struct {
	W, steering cmat.Matrix // a row for each station
	findings    []finding
	samples     float64   // behind them; 0 for a caller's start
	noise       []float64 // each antenna's, when last there was a dimension to spare
}

// mayBeShaped reports whether a row was a station's, and has not proved Gaussian on ample samples.
func (p precedent) mayBeShaped(row int) bool {
	return row < p.W.Rows && (p.samples < mostToFit/2 || p.findings[row].shaped())
}

// unchanged returns, as unit rows in white space, the stations that are heard just as they were.
func (p precedent) unchanged(space white) cmat.Matrix {
	if p.steering.Rows == 0 {
		return cmat.New(0, space.rank())
	}
	rows := space.V.Mul(p.steering.T()).H()
	return rows.Pick(indices(rows.Rows, func(k int) bool { return math.Abs(math.Log(cmat.Energy(rows.Row(k)))) < 0.2 })).UnitRows()
}

// finding is what a fit knows of a station, beside its weights.
type finding struct {
	information float64
	spectrum    *spectrum
	noise       float64 // share of its output's power
	company     float64 // share of the rest that is other stations
	carrier     float64 // the power of its carrier that was taken out before learning, over that of the rest
	ownsMean    bool    // the mean of its output is that carrier
	trackable   bool    // it is one station, of an envelope so steady that kurtosis alone can follow it

	sinr    float64 // as a ratio; this and the verdict are set in an estimate alone
	verdict Verdict
}

func (f finding) shaped() bool { return f.information > gaussianInformation }

// variance returns the error of its weights, for each dimension, after one independent sample.
func (f finding) variance() float64 {
	if f.shaped() {
		return 1 / f.information
	}
	return 1 // of a correlation, which is all that a Gaussian station has to go by
}

// silence returns the share of its usual power under which its output holds no station.
func (f finding) silence() float64 {
	const least = 0.01 // for with no antenna to spare, the noise may be underrated
	return max(3*f.noise, least)
}

// hush is silence for few frames, whose power chance alone does not bring under a tenth.
func (f finding) hush() float64 { return min(f.silence(), 0.1) }

// fitter finds the stations in a sample.
type fitter struct {
	method    Method
	bandwidth float64 // as in Options
	stations  int     // to return; 0 for as many as there are
	batch     bool    // the caller wants one trace, and takes anything that is not Gaussian for a station
	thorough  bool    // the start may be a saddle, so certify the core's end
	tracking  bool    // the channel has only drifted since the last fit
	core      Solution
	pair      Pair

	z, subset dsp.Tile
	fader     fader
}

// fit returns a row for each station, and each antenna's noise if there is a dimension to spare.
func (f *fitter) fit(s *sample, before precedent) (_ cmat.Matrix, _ []finding, noise []float64) {
	theta := f.separate(s, before.W)
	all := f.weigh(s, theta, before.mayBeShaped)
	admitImpulses(all, s.steering(s.weights(theta)), balancing(s.R))
	information, alike := slices.Repeat([]float64{gaussianInformation}, theta.Rows), make([]bool, theta.Rows)
	isShaped := func(k int) bool { return all[k].shaped }
	isGaussian := func(k int) bool { return !all[k].shaped }

	if f.method.automatic() { // a named method's rows stay as it left them
		if rest := indices(theta.Rows, isGaussian); len(rest) > 1 {
			if rows, unparted := f.separateGaussians(s, theta.Pick(rest), before.unchanged(s.white)); rows.Rows > 0 {
				theta.Put(rest, rows)
				turned := f.weigh(s, theta, isShaped)
				for i, k := range rest {
					all[k], alike[k] = turned[k], unparted[i]
				}
			}
		}
		if shaped, rest := indices(theta.Rows, isShaped), indices(theta.Rows, isGaussian); len(shaped) > 0 {
			finished, infos := f.finish(theta.Pick(shaped), s.x)
			theta.Put(shaped, finished)
			for i, k := range shaped {
				information[k] = infos[i]
			}
			others := cmat.Complement(finished)
			theta.Put(rest, cmat.Polar(theta.Pick(rest).MulH(others)).Mul(others))
		}
	}

	stations := f.choose(all)
	theta = theta.Pick(stations)
	measured, colour := cmat.Identity(theta.Rows), 1.0
	if theta.Rows < theta.Cols {
		noise = s.noiseUnder(cmat.Complement(theta))
		measured = theta.Sandwich(s.ofNoise(noise))
		colour = slices.MaxFunc(all, func(a, b evidence) int { return cmp.Compare(a.noise, b.noise) }).spectrum.floor(f.bandwidth)
	}
	findings := make([]finding, len(stations))
	outputs := f.pair.mix(&f.z, theta, s.x)
	for i, k := range stations {
		z := outputs.Select(i, i+1)
		shape := envelopeOf(z)
		share := noiseShare(all[k], shape, real(measured.At(i, i)), all[k].spectrum.floor(f.bandwidth)/colour, noise != nil)
		findings[i] = finding{
			information: information[k],
			spectrum:    all[k].spectrum,
			noise:       share,
			carrier:     powerUnder(theta.Row(i), s.carriers),
		}
		if m := cmat.DotU(theta.Row(i), s.mean); ownsMean(m, s.notched, z, &f.subset) {
			findings[i].ownsMean = true
			findings[i].carrier += cmat.Power(m)
		}
		if alike[k] && !all[k].shaped {
			findings[i].company = 0.5
		} else if !s.notched && !findings[i].ownsMean { // an envelope without its carrier is that of the audio
			findings[i].company = shape.company(share, s.independent(all[k].spectrum.persistence()))
			findings[i].trackable = all[k].shaped && all[k].kurtosis < -0.3 && findings[i].company == 0
		}
	}
	return theta, findings, noise
}

// choose returns the rows that are stations. For a fixed number, those come first, and then the loudest.
func (f *fitter) choose(all []evidence) []int {
	stations := indices(len(all), func(k int) bool { return all[k].station() })
	if f.stations == 0 {
		return stations
	}
	rest := indices(len(all), func(k int) bool { return !all[k].station() })
	for _, rows := range [][]int{stations, rest} {
		slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(all[i].noise, all[j].noise) })
	}
	stations = append(stations, rest...)[:min(f.stations, len(all))]
	slices.Sort(stations)
	return stations
}
