package sim

import (
	"math"
	"testing"
)

func TestSINRFollowsASlowGain(t *testing.T) {
	r := Record(Scene{Samples: 50_000, Stations: []Station{{}, {Modulation: FM}}})
	truth, other := r.Sources[0], r.Sources[1]
	output := make([]complex64, len(truth))
	for _, want := range []float64{-10, 0, 20, 45} {
		leak := complex(float32(math.Pow(10, -want/20)), 0)
		for n := range output {
			gain := complex(1e-6*(1+float64(n)/1e4), 0) * phasor(50e-6*float64(n))
			output[n] = complex64(gain) * (truth[n] + leak*other[n])
		}
		near(t, "SINR", SINR(truth, output), want, 1)
	}
	near(t, "SINR of the truth", SINR(truth, truth), 100, 0)
	near(t, "SINR of silence", SINR(truth, make([]complex64, len(truth))), -100, 0)
	output[7] = complex(float32(math.Inf(1)), 0)
	if sinr := SINR(truth, output); !math.IsNaN(sinr) {
		t.Errorf("an infinite sample gives %v dB", sinr)
	}
}

func TestOracleMatchesTheory(t *testing.T) {
	// With |h|² = 2·snr and a squared cosine c between the two, SINR = |h|²(1 − c|h|²/(1 + |h|²)).
	const n, alone, c = 40_000, 200.0, 0.5
	r := Record(Scene{Samples: 2 * n, Stations: []Station{
		{SNR: 20, Steering: []complex128{1, 1}},
		{SNR: 20, Steering: []complex128{1, 1i}, On: []Interval{{n, 2 * n}}},
	}})
	near(t, "SINR alone", r.Oracle(0, 0, n), 10*math.Log10(alone), 0.1)
	together := 10 * math.Log10(alone*(1-c*alone/(1+alone)))
	near(t, "SINR together", r.Oracle(0, n, 2*n), together, 0.1)
	near(t, "SINR of the burst", r.Oracle(1, 0, 2*n), together, 0.1)

	near(t, "loss of a bare antenna, alone", r.Loss(r.Received, 0, n), 3, 0.1)
	near(t, "loss of a bare antenna, together", r.Loss(r.Received, n, 2*n), together, 0.3)
	if index, _ := r.Best(1, r.Sources, 0, 2*n); index != 1 {
		t.Errorf("station 1 is clearest in source %d", index)
	}
}

func TestOracleFollowsFading(t *testing.T) {
	const n = 50_000
	r := Record(Scene{Antennas: 3, Samples: n, Stations: []Station{{SNR: 30, Doppler: 60}, {SNR: 30, Doppler: 60}}})
	var meanError float64 // the MMSE at each instant is 1 − w·h
	for at := 0; at < n; at += 100 {
		gain := complex128(0)
		for i, w := range r.mmse(0, at) {
			gain += w * r.Channel(at)[0][i]
		}
		meanError += (1 - real(gain)) * 100 / n
	}
	near(t, "SINR", r.Oracle(0, 0, n), 10*math.Log10(1/meanError-1), 0.2)
}
