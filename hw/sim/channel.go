package sim

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"
)

const (
	scatteredRays  = 4
	scatteredShare = 0.2 // of a fading station's power: a Rice factor of 6 dB

	// level is the RMS on the loudest antenna with every station at its crest. It leaves 7σ to full scale.
	level = 0.2
)

// A ray is one path from a station to the array.
type ray struct {
	station int
	gains   []complex128 // on each antenna, at frame 0
	doppler float64      // turns a frame
}

// A channel is all that lies between the stations and the samples.
type channel struct {
	rays  []ray
	noise float64 // power on each antenna
}

func newChannel(s Scene) channel {
	var c channel
	r := s.random(scatterStream)
	for k, direct := range steerings(s) {
		st := s.Stations[k]
		snr := math.Pow(10, st.SNR/10)
		add := func(gains []complex128, share float64) {
			doppler := st.Doppler / s.Rate * math.Cos(2*math.Pi*r.Float64())
			c.rays = append(c.rays, ray{k, withPower(gains, share*snr), doppler})
		}
		if st.Doppler == 0 {
			add(direct, 1)
			continue
		}
		add(direct, 1-scatteredShare)
		for range scatteredRays {
			add(rayleigh(r, s.Antennas), scatteredShare/scatteredRays)
		}
	}

	c.noise = level * level / c.loudest(s)
	for _, ray := range c.rays {
		cmplxs.ScaleReal(math.Sqrt(c.noise), ray.gains)
	}
	return c
}

// loudest returns the most power that any antenna gets, against noise of unit power.
func (c channel) loudest(s Scene) (most float64) {
	for antenna := range s.Antennas {
		total := 1.0
		for _, ray := range c.rays {
			total += power(ray.gains[antenna]) * s.Stations[ray.station].crest()
		}
		most = max(most, total)
	}
	return most
}

// steerings returns each station's direct ray. Those not given are drawn until the stations stand well apart: to a
// condition number of twice their count, which about one square Rayleigh matrix in three has.
func steerings(s Scene) (best [][]complex128) {
	if len(s.Stations) == 0 {
		return nil
	}
	const tries = 30 // the given ones may put that out of reach
	r := s.random(steeringStream)
	wanted, least := 2*float64(len(s.Stations)), math.Inf(1)
	for try := 0; try < tries && least > wanted; try++ {
		columns := make([][]complex128, len(s.Stations))
		for k, st := range s.Stations {
			if columns[k] = st.Steering; st.Steering == nil {
				columns[k] = rayleigh(r, s.Antennas)
			}
			columns[k] = withPower(columns[k], 1)
		}
		if condition := mat.Cond(realForm(columns), 2); best == nil || condition < least {
			best, least = columns, condition
		}
	}
	return best
}

func rayleigh(r *rand.Rand, antennas int) []complex128 {
	gains := make([]complex128, antennas)
	for i := range gains {
		gains[i] = gaussian(r)
	}
	return gains
}

// realForm returns the real matrix that acts on (I, Q) pairs as the complex one with these columns does.
func realForm(columns [][]complex128) *mat.Dense {
	m := mat.NewDense(2*len(columns[0]), 2*len(columns), nil)
	for k, column := range columns {
		for i, z := range column {
			m.Set(2*i, 2*k, real(z))
			m.Set(2*i, 2*k+1, -imag(z))
			m.Set(2*i+1, 2*k, imag(z))
			m.Set(2*i+1, 2*k+1, real(z))
		}
	}
	return m
}

func meanPower(z []complex128) (mean float64) {
	for _, v := range z {
		mean += power(v) / float64(len(z))
	}
	return mean
}

// withPower returns a copy of z scaled to a mean power.
func withPower(z []complex128, mean float64) []complex128 {
	return cmplxs.ScaleRealTo(make([]complex128, len(z)), math.Sqrt(mean/meanPower(z)), z)
}
