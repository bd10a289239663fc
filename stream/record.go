package stream

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/stream/disk"
)

// recordAhead is the blocks that may wait for the disk: at most 128 MB, for an SD card can stall for seconds.
const recordAhead = 512

// Record saves a source as the SigMF recording stem, until it ends, fails or is cancelled. Whichever it is, the
// recording is whole, as it is when the disk is about to fill, which is disk.ErrFull. Nothing is created or overwritten
// until there are samples.
func Record(ctx context.Context, source hw.Divisible, stem string, overwrite bool) (counts Counts, err error) {
	info := source.Info()
	source.LimitBlocks(hw.BlockFrames(info.Layout))
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	blocks := make(chan *dsp.Block, recordAhead)
	var readErr error
	go func() {
		defer close(blocks)
		readErr = guard(info.Name, func() error {
			for ctx.Err() == nil {
				b, err := source.Read(ctx)
				if err != nil {
					return err
				}
				blocks <- b
			}
			return ctx.Err()
		})
	}()

	var file *sigmf.Writer
	room := disk.NewGuard(filepath.Dir(stem))
	write := func(b *dsp.Block) (err error) {
		if file == nil {
			header := sigmf.Header{
				Layout: info.Layout, Rate: info.Rate, Frequency: info.Frequency,
				Unaligned: !info.Coherent && info.Layout.Channels > 1,
			}
			if file, err = sigmf.Create(stem, header, overwrite); err != nil {
				return err
			}
		}
		if err = room.Claim(int64(len(b.Data))); err != nil {
			return err
		}
		if err = file.Write(b.Start, b.Data); err == nil {
			counts.Out += int64(b.Len())
			counts.In, counts.Missing = counts.Out, b.End()-counts.Out
		}
		return err
	}
	for b := range blocks {
		if err == nil {
			if err = write(b); err != nil {
				stop()
			}
		}
		b.Release()
	}
	if file != nil && counts.Out == 0 {
		file.Discard()
	} else if file != nil {
		err = cmp.Or(err, file.Close())
	}
	if errors.Is(readErr, io.EOF) {
		return counts, err
	}
	return counts, cmp.Or(err, readErr)
}
