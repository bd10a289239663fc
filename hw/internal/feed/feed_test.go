package feed

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
)

var info = hw.Info{Name: "rtl:0", Layout: dsp.Layout{Format: dsp.CU8, Channels: 1}, Rate: 1000}

func TestFullQueueDropsWholeTransfers(t *testing.T) {
	q := NewQueue(info, 400)
	q.LimitBlocks(300)
	var got []string
	read := func() error {
		b, err := q.Read(t.Context())
		if err == nil {
			got = append(got, fmt.Sprintf("%d-%d:%d", b.Start, b.End(), b.Data[0]))
			b.Release()
		}
		return err
	}
	for k := range byte(5) {
		if k == 4 && read() != nil {
			t.Fatal("the queue is empty")
		}
		q.Push(bytes.Repeat([]byte{k}, 800))
	}
	q.End(io.EOF)
	for err := error(nil); err == nil; {
		err = read()
	}
	if want := "0-300:0 300-400:0 400-700:1 700-800:1 1600-1900:4 1900-2000:4"; strings.Join(got, " ") != want {
		t.Errorf("the blocks are %v, want %s", got, want)
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	q, transfer, ctx := NewQueue(info, 400), make([]byte, 800), t.Context()
	if n := testing.AllocsPerRun(100, func() {
		q.Push(transfer)
		b, _ := q.Read(ctx)
		b.Release()
	}); n != 0 {
		t.Errorf("%g allocations a transfer", n)
	}
}

type mute struct{ Radio }

func (mute) Poll() error  { return nil }
func (mute) Close() error { return nil }

func TestSilenceEndsTheStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue(info, 400)
		s := NewSource(info, mute{}, q)
		defer s.Close()
		for range 3 {
			time.Sleep(4 * time.Second)
			q.Push(make([]byte, 2))
			if _, err := s.Read(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := s.Read(t.Context()); err == nil || !strings.HasPrefix(err.Error(), "rtl:0: no samples for 5s") {
			t.Errorf("silence gives %v", err)
		}
	})
}

func TestChoose(t *testing.T) {
	bus := Bus{Scheme: "rtl", Model: "RTL-SDR", Serials: []string{"00000005", "00000000", "left", "LEFT2", "cleft"}, Denied: errors.ErrUnsupported}
	for selectors, want := range map[string]string{
		"1,0":        "[1 0]",
		",0,":        "[1 0 2]",
		"00000000":   "[1]",
		"05":         "[0]",
		"Left,ft2":   "[2 3]",
		"5":          "no such RTL-SDR",
		"-1":         "no RTL-SDR has this serial",
		"eft":        "from rtl:2 and rtl:4",
		"0,00000005": "named twice",
		",,,,,":      "6 RTL-SDRs asked for, but 5 found",
	} {
		if got := fmt.Sprint(bus.Choose(strings.Split(selectors, ","))); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", selectors, got, want)
		}
	}
}
