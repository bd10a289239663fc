package sim

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Loss returns by how many dB the worst station falls short of the oracle over the frames from up to to, with each
// station taking the output that suits it best. Outputs are indexed as the recording is. Stations that are off
// throughout do not count; if all are, the loss is NaN.
func (r *Recording) Loss(outputs [][]complex64, from, to int) float64 {
	worst, heard := math.Inf(-1), false
	for k := range r.Sources {
		if r.on(k, from, to) {
			_, sinr := r.Best(k, outputs, from, to)
			worst, heard = max(worst, r.Oracle(k, from, to)-sinr), true
		}
	}
	if !heard {
		return math.NaN()
	}
	return worst
}

// Best returns the output in which a station is clearest, and its SINR there, over those frames from up to to in which
// it is on. With no outputs it returns −1 and −Inf.
func (r *Recording) Best(station int, outputs [][]complex64, from, to int) (index int, sinr float64) {
	index, sinr = -1, math.Inf(-1)
	for i, output := range outputs {
		var f fit
		for a, b := range r.Scene.Stations[station].during(int64(from), int64(to)) {
			f.add(r.Sources[station][a:b], output[a:b])
		}
		if f.sinr() > sinr {
			index = i
		}
		sinr = max(sinr, f.sinr())
	}
	return index, sinr
}

// Oracle returns a station's SINR in dB, measured as Best does, after the MMSE combiner that is told the channel, the
// noise and who is on. No weighting of the antennas does better on stations of steady power.
func (r *Recording) Oracle(station, from, to int) float64 {
	output := make([]complex64, to)
	for t := from; t < to; {
		end := min(r.steadyUntil(t), to)
		if r.on(station, t, end) {
			r.combine(output[t:end], t, r.mmse(station, t), r.mmse(station, end-1))
		}
		t = end
	}
	_, sinr := r.Best(station, [][]complex64{output}, from, to)
	return sinr
}

func (r *Recording) on(station, from, to int) bool {
	for range r.Scene.Stations[station].during(int64(from), int64(to)) {
		return true
	}
	return false
}

// steadyUntil returns the frame up to which, from t, no station comes or goes and the channel moves in a straight line.
func (r *Recording) steadyUntil(t int) int {
	const arc = 0.005 // turns; the chord strays from it by −78 dB
	end := r.Scene.Samples
	for _, st := range r.Scene.Stations {
		end = min(end, int64(t)+1+int64(min(arc*r.Scene.Rate/st.Doppler, float64(end))))
		for from, to := range st.during(int64(t), end) {
			if from == int64(t) {
				end = min(end, to)
			} else {
				end = min(end, from)
			}
		}
	}
	return int(end)
}

// mmse returns the weights hᴴ(HHᴴ + σ²I)⁻¹ for a station at frame t, where H holds the stations that are on.
func (r *Recording) mmse(station, t int) []complex128 {
	h := r.Channel(t)
	for k := range h {
		if !r.on(k, t, t+1) {
			clear(h[k])
		}
	}
	channel := realForm(h)
	var covariance mat.Dense
	covariance.Mul(channel, channel.T())
	for i := range 2 * len(r.Received) {
		covariance.Set(i, i, covariance.At(i, i)+r.Noise)
	}
	var v mat.VecDense
	if err := v.SolveVec(&covariance, channel.ColView(2*station)); err != nil {
		panic("sim: too little noise for an oracle: " + err.Error())
	}
	w := make([]complex128, len(r.Received))
	for i := range w {
		w[i] = complex(v.AtVec(2*i), -v.AtVec(2*i+1))
	}
	return w
}

// combine adds to dst the antennas from frame t on, with weights that slide from first to last.
func (r *Recording) combine(dst []complex64, t int, first, last []complex128) {
	for i, w := range first {
		step := (last[i] - w) / complex(float64(max(len(dst)-1, 1)), 0)
		for n, x := range r.Received[i][t : t+len(dst)] {
			dst[n] += complex64(w * complex128(x))
			w += step
		}
	}
}
