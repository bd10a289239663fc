package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/hw/sim"
)

// synthFlags are the options of the synth command.
type synthFlags struct {
	output             string
	antennas, stations count
	modulations        []string
	snr, doppler       float64
	rate, frequency    hertz
	duration           time.Duration
	format             dsp.Format
	seed               uint64
	force              bool
}

func newSynthCommand() *cobra.Command {
	f := synthFlags{antennas: 4, rate: 1e6, frequency: 433.92e6}
	cmd := &cobra.Command{
		Use:   "synth -o NAME",
		Short: "Write a simulated recording and its true sources",
		Long: `Synth simulates stations that overlap in frequency, heard by an array of antennas.
It writes two SigMF recordings: NAME, with a channel for each antenna, and NAME-truth,
with a channel for each station as it was sent. The same flags give the same samples.

Modulations: ` + sim.ModulationNames() + ".",
		Example: `  unmix synth -o array
  unmix synth -o pair --antennas 2 --modulation am,fm --snr 15 --format cu8 -s 2.4M
  unmix synth -o fading --stations 4 --doppler 30 --duration 5s --seed 7`,
		Args: cobra.NoArgs,
		RunE: f.synth,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write the recordings `NAME` and NAME-truth")
	flags.Var(&f.antennas, "antennas", "number of antennas")
	flags.Var(&f.stations, "stations", "number of stations (default: one for each modulation)")
	flags.StringSliceVar(&f.modulations, "modulation", []string{"qpsk", "fm", "bpsk"}, "`LIST` from which the stations take theirs in turn")
	flags.Float64Var(&f.snr, "snr", 25, "each station's signal-to-noise ratio on an average antenna, in `DB`")
	flags.Float64Var(&f.doppler, "doppler", 0, "fade, with Doppler shifts of up to `HZ`")
	flags.VarP(&f.rate, "rate", "s", "sample rate")
	flags.VarP(&f.frequency, "frequency", "f", "centre frequency")
	flags.DurationVar(&f.duration, "duration", time.Second, "length, as a `TIME` such as 250ms or 1m30s")
	choiceFlag(cmd, "format", "sample `TYPE` (default: cf32)", &f.format, writableFormats)
	flags.Uint64Var(&f.seed, "seed", 1, "another `N` gives another channel, other data and other noise")
	flags.BoolVar(&f.force, "force", false, "replace the recordings if they exist")
	return cmd
}

func (f *synthFlags) synth(cmd *cobra.Command, _ []string) error {
	stem := sigmf.Stem(f.output)
	if stem == "" || stem == "-" || os.IsPathSeparator(stem[len(stem)-1]) {
		return errors.New("give the recording a name: -o NAME")
	}
	scene, err := f.scene()
	if err != nil {
		return err
	}
	source, err := sim.New(scene)
	if err != nil {
		return err
	}
	received, truth, err := createSynthFiles(stem, scene, f.force)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w: choose another name, or add --force to replace it", err)
	} else if err != nil {
		return err
	}
	if err := cmp.Or(writeScene(cmd.Context(), source, received, truth), received.Close(), truth.Close()); err != nil {
		return err
	}
	say(cmd, "Wrote %s%s, and its true sources in %[1]s-truth%[2]s", stem, sigmf.MetaSuffix)
	return nil
}

func (f *synthFlags) scene() (sim.Scene, error) {
	rate := float64(f.rate)
	stations := cmp.Or(int(f.stations), len(f.modulations))
	samples := math.Round(f.duration.Seconds() * rate)
	switch {
	case len(f.modulations) == 0:
		return sim.Scene{}, fmt.Errorf("--modulation: choose from %s", sim.ModulationNames())
	case stations > dsp.MaxChannels:
		return sim.Scene{}, fmt.Errorf("--stations: at most %d fit in the recording of the truth", dsp.MaxChannels)
	case samples < 1 || samples >= math.MaxInt64:
		return sim.Scene{}, fmt.Errorf("--duration %v makes %g samples at this rate: choose another", f.duration, samples)
	}

	scene := sim.Scene{
		Antennas: int(f.antennas), Rate: rate, Frequency: float64(f.frequency), Samples: int64(samples),
		Seed: f.seed, Format: f.format,
	}
	for k := range stations {
		modulation, err := sim.ParseModulation(f.modulations[k%len(f.modulations)])
		if err != nil {
			return sim.Scene{}, err
		}
		// As on the air, no two stations share a carrier or a clock exactly.
		scene.Stations = append(scene.Stations, sim.Station{
			Modulation: modulation, SNR: f.snr, Doppler: f.doppler,
			Offset:     rate / 500 * (float64(k) - float64(stations)/3),
			SymbolRate: rate / (5 + float64(k)/3),
		})
	}
	return scene, nil
}

// createSynthFiles begins both recordings, or neither.
func createSynthFiles(stem string, scene sim.Scene, force bool) (received, truth *sigmf.Writer, err error) {
	var stations []string
	for _, st := range scene.Stations {
		stations = append(stations, fmt.Sprintf("%v at %+.0f Hz", st.Modulation, st.Offset))
	}
	list := strings.Join(stations, ", ")

	h := sigmf.Header{Rate: scene.Rate, Frequency: scene.Frequency}
	h.Layout, h.Description = dsp.Layout{Format: scene.Format, Channels: scene.Antennas}, "Simulated antennas that hear "+list
	if received, err = sigmf.Create(stem, h, force); err != nil {
		return nil, nil, err
	}
	h.Layout, h.Description = dsp.Layout{Format: dsp.CF32, Channels: len(stations)}, "Simulated stations as sent: "+list
	if truth, err = sigmf.Create(stem+"-truth", h, force); err != nil {
		received.Discard()
		return nil, nil, err
	}
	return received, truth, nil
}

func writeScene(ctx context.Context, source *sim.Source, received, truth *sigmf.Writer) error {
	var pool dsp.Pool
	for {
		b, err := source.Read(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return errors.New("interrupted: the recordings are whole, but shorter than asked")
		}
		sent := source.Sent(b)
		frames := pool.Get(dsp.Layout{Format: dsp.CF32, Channels: sent.Channels()}, b.Start, b.Len())
		sent.Store(frames.Samples())
		err = cmp.Or(received.Write(b.Start, b.Data), truth.Write(b.Start, frames.Data))
		frames.Release()
		b.Release()
		if err != nil {
			return err
		}
	}
}
