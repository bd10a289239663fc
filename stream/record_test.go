package stream

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/sigmf"
)

var errUnplugged = errors.New("unplugged")

// unplugged delivers a frame of two loose channels at each of its indices, and then fails.
type unplugged []int64

func (*unplugged) Info() hw.Info {
	return hw.Info{Layout: dsp.Layout{Format: dsp.CI8, Channels: 2}, Rate: 1e6, Live: true}
}
func (*unplugged) LimitBlocks(int) int { return 1 }
func (*unplugged) Close() error        { return nil }

func (u *unplugged) Read(context.Context) (*dsp.Block, error) {
	if len(*u) == 0 {
		return nil, errUnplugged
	}
	b := &dsp.Block{Start: (*u)[0], Layout: u.Info().Layout, Data: []byte("aabb")}
	*u = (*u)[1:]
	return b, nil
}

func TestRecordKeepsWhatCameBeforeAFailure(t *testing.T) {
	stem := filepath.Join(t.TempDir(), "rx")
	counts, err := Record(t.Context(), &unplugged{0, 1, 7}, stem, false)
	if !errors.Is(err, errUnplugged) || counts.Out != 3 || counts.Missing != 5 {
		t.Fatalf("got %+v and %v", counts, err)
	}
	if _, err := Record(t.Context(), &unplugged{}, stem, true); !errors.Is(err, errUnplugged) { // must replace nothing
		t.Fatal(err)
	}

	m, err := sigmf.ReadMetadata(stem + sigmf.MetaSuffix)
	if err != nil {
		t.Fatal(err)
	}
	if m.Global.Datatype != "ci8" || !m.Global.Unaligned || len(m.Captures) != 2 || *m.Captures[1].GlobalIndex != 7 {
		t.Errorf("got %+v", m)
	}
	if data, _ := os.ReadFile(stem + sigmf.DataSuffix); string(data) != "aabbaabbaabb" {
		t.Errorf("got %q", data)
	}
}
