package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/stream"
	"github.com/unmix-sdr/unmix/stream/sink"
)

func newBenchCommand() *cobra.Command {
	var each time.Duration
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure the sample rates that this machine sustains",
		Long: `Bench runs each kind of job flat out on simulated stations, from a cold start and on
every core, and prints the rate that it kept up. Give a radio at most half of that rate,
to leave time for its driver, the scope and your decoder.`,
		Example: `  unmix bench
  unmix bench --duration 30s   # long enough for a small computer to heat up`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if each < leastBench {
				return fmt.Errorf("--duration: give each job at least %v", leastBench)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%-46s MS/s a channel, on %d %s cores\n", "Job", runtime.GOMAXPROCS(0), runtime.GOARCH)
			for _, job := range benchJobs {
				rate, err := job.sustained(cmd.Context(), each)
				if errors.Is(err, context.Canceled) {
					return errors.New("interrupted")
				} else if err != nil {
					return err
				}
				fmt.Fprintf(cmd.OutOrStdout(), "%-46s %6.1f\n", job.name, rate/1e6)
			}
			return nil
		},
	}
	cmd.Flags().DurationVar(&each, "duration", time.Second, "run each job for this `TIME`")
	return cmd
}

const (
	leastBench  = 10 * time.Millisecond
	benchRate   = 2.4e6   // frames a second, against which fading and bursts are timed
	benchFrames = 1 << 20 // that are simulated, and then repeated
)

// benchJob is a scene of eight-bit receivers, and what is done with it.
type benchJob struct {
	name               string
	antennas, stations int
	shape              func(k int, s *sim.Station) // changes station k from a still one at the centre; may be nil
	mode               stream.Mode
}

var benchJobs = []benchJob{
	{name: "2 antennas, 2 stations", antennas: 2, stations: 2},
	{name: "5 antennas, 4 stations", antennas: 5, stations: 4},
	{name: "16 antennas, 12 stations", antennas: 16, stations: 12},
	{name: "4 antennas, 4 stations fading at 20 Hz", antennas: 4, stations: 4, shape: fading},
	{name: "4 antennas, 4 stations in bursts of 20 ms", antennas: 4, stations: 4, shape: bursting},
	{name: "5 antennas, --tune with --bandwidth 50k", antennas: 5, stations: 4, shape: narrow(0), mode: stream.Mode{Bandwidth: 50e3}},
	{name: "1 antenna, --scan of 8 channels", antennas: 1, stations: 8, shape: narrow(100e3), mode: stream.Mode{Scan: true}},
	{name: "5 antennas, --scan of 20 channels", antennas: 5, stations: 20, shape: narrow(100e3), mode: stream.Mode{Scan: true}},
	{name: "2 antennas, --cancel", antennas: 2, stations: 1, shape: noisy, mode: stream.Mode{Cancel: true}},
}

func fading(_ int, s *sim.Station) { s.Doppler = 20 }

func noisy(_ int, s *sim.Station) { s.Modulation, s.Bandwidth = sim.Gaussian, benchRate }

// bursting gives each station a period of its own, so that the bursts collide in ever other ways.
func bursting(k int, s *sim.Station) {
	const burst = 0.02 * benchRate
	for from := int64(k) * burst / 3; from < benchFrames; from += int64(10+k) * burst / 4 {
		s.On = append(s.On, sim.Interval{From: from, To: from + burst})
	}
}

// narrow puts narrow stations so many Hz apart, on either side of the centre in turn.
func narrow(spacing float64) func(int, *sim.Station) {
	return func(k int, s *sim.Station) {
		s.SNR, s.SymbolRate, s.Bandwidth = 5, 16e3, 16e3
		s.Offset = spacing * (float64(k/2) + 0.5) * float64(1-k%2*2)
	}
}

func (j benchJob) record() *sim.Recording {
	scene := sim.Scene{Antennas: j.antennas, Rate: benchRate, Samples: benchFrames, Format: dsp.CU8, Seed: 1}
	for k := range j.stations {
		s := sim.Station{Modulation: []sim.Modulation{sim.QPSK, sim.FM, sim.QAM16, sim.BPSK}[k%4], SNR: 20}
		if j.shape != nil {
			j.shape(k, &s)
		}
		scene.Stations = append(scene.Stations, s)
	}
	return sim.Record(scene)
}

// separate runs the job on a source until that ends, into a pipe that nobody reads.
func (j benchJob) separate(ctx context.Context, source hw.Source) error {
	receiver, err := stream.NewReceiver(source, j.mode, 0, false)
	if err != nil {
		return err
	}
	return receiver.Run(func(p stream.Runner) error {
		pipe, err := sink.NewPipe(io.Discard, sink.PipeOptions{Lanes: p.Lanes(), Rate: p.Info().Rate})
		if err != nil {
			return err
		}
		return p.Run(ctx, pipe)
	})
}

// sustained returns the frames a second at which the job runs for a time.
func (j benchJob) sustained(ctx context.Context, d time.Duration) (float64, error) {
	source := &tallied{Divisible: j.record().Loop(0)}
	timed, stop := context.WithTimeout(ctx, d)
	defer stop()
	began := time.Now()
	if err := j.separate(timed, source); !errors.Is(err, context.DeadlineExceeded) {
		return 0, err
	}
	return float64(source.frames) / time.Since(began).Seconds(), nil
}

// tallied is a source that counts what is read of it.
type tallied struct {
	hw.Divisible
	frames int64
}

func (t *tallied) Read(ctx context.Context) (*dsp.Block, error) {
	b, err := t.Divisible.Read(ctx)
	if err == nil {
		t.frames = b.End()
	}
	return b, err
}
