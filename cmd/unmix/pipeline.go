package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/replay"
	"github.com/unmix-sdr/unmix/stream"
)

// grace is how long separation goes on after Ctrl-C, which leaves time to finish the files within a second.
const grace = 500 * time.Millisecond

// pipelineFlags shape the separation, in every command that has an input.
type pipelineFlags struct {
	sources count
	method  methodFlags
	band    bandFlags
	latency time.Duration // only where there is a stream
	scan    bool          // likewise
}

func (f *pipelineFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(&f.sources, "sources", "number of lanes, which a scan may have more of than channels\n(default: as many as channels)")
	f.method.register(cmd)
	f.band.register(cmd)
}

// registerStream is register for the commands that separate a stream.
func (f *pipelineFlags) registerStream(cmd *cobra.Command) {
	f.register(cmd)
	cmd.Flags().BoolVar(&f.scan, "scan", false, "find the occupied channels, and separate each by itself\n(default with one antenna; --scan=false turns it off)")
	latencyFlag(cmd, &f.latency)
}

// check refuses flags that contradict each other.
func (f *pipelineFlags) check() error {
	if f.band.cancel && f.scan {
		return errors.New("--cancel gives the whole band on one lane, and --scan gives its stations: choose one")
	}
	return f.band.check()
}

// mode returns what the flags ask of a source. One antenna can part stations by frequency alone, so it is scanned unless
// the user has asked for something else.
func (f *pipelineFlags) mode(cmd *cobra.Command, source hw.Info) (stream.Mode, error) {
	m, antennas := f.band.mode(source), source.Layout.Channels
	m.Scan = f.scan
	if scan := cmd.Flag("scan"); scan != nil && !scan.Changed {
		m.Scan = antennas == 1 && m.Bandwidth == 0 && !m.Cancel
	}
	switch {
	case m.Cancel && f.sources > 1:
		return m, errors.New("--cancel gives one lane: leave out --sources")
	case !m.Scan && int(f.sources) > antennas:
		return m, fmt.Errorf("--sources %d needs as many antennas, and %s has %d: ask for fewer, or add --scan", f.sources, source.Name, antennas)
	}
	m.Options = stream.Options{Lanes: int(f.sources), Method: f.method.Method, Latency: f.latency, Grace: grace}
	return m, nil
}

func (f *pipelineFlags) receiver(cmd *cobra.Command, source hw.Source, played replay.Options) (*stream.Receiver, error) {
	m, err := f.mode(cmd, source.Info())
	if err != nil {
		return nil, err
	}
	return stream.NewReceiver(source, m, played.Start, played.Loop)
}

func scans(p stream.Runner) bool {
	_, ok := p.(*stream.Scan)
	return ok
}
