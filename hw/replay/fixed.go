package replay

import (
	"errors"
	"hash/crc32"
	"io"
	"log/slog"
	"math"
)

// The two formats whose header is a fixed structure.

// SDRangel's .sdriq (its filerecord.h) has no magic number, but ends its header with a checksum.
const (
	sdriqRate, sdriqFrequency, sdriqBits, sdriqChecksum = 0, 4, 20, 28

	sdriqSize = 32
)

func isSDRIQ(h *head) bool {
	return crc32.ChecksumIEEE(h[:sdriqChecksum]) == le.Uint32(h[sdriqChecksum:])
}

func parseSDRIQ(d *description, h *head, file *io.SectionReader) error {
	d.rate, d.frequency = float64(le.Uint32(h[sdriqRate:])), float64(le.Uint64(h[sdriqFrequency:]))
	stored := map[uint32]*SampleType{16: &ci16, 24: &ci24in32}[le.Uint32(h[sdriqBits:])]
	if err := d.setLayout(stored, 1); err != nil {
		return err
	}
	return d.add(sdriqSize, file.Size(), 0)
}

// Linrad's raw file, as the RSPduo's recorder writes it.
const (
	linradMHz, linradDirection, linradFlags, linradReceivers, linradInputs, linradRate = 12, 20, 24, 28, 32, 36

	linradSize = 41
)

// isLinrad looks beyond the leading −1, with which bare samples may well begin.
func isLinrad(h *head) bool {
	receivers, inputs := le.Uint32(h[linradReceivers:]), le.Uint32(h[linradInputs:])
	return h.has(0, "\xff\xff\xff\xff") && (receivers == 1 || receivers == 2) && (inputs == receivers || inputs == 2*receivers) &&
		le.Uint32(h[linradFlags:]) < 1<<16
}

func parseLinrad(d *description, h *head, file *io.SectionReader) error {
	const wideSamples = 1 // a flag
	receivers := le.Uint32(h[linradReceivers:])
	switch {
	case d.options.Format != nil:
	case le.Uint32(h[linradInputs:]) != 2*receivers:
		return errors.New("the Linrad file is real-valued, and unmix needs complex (IQ) samples: record IQ, not audio")
	case le.Uint32(h[linradFlags:])&wideSamples != 0:
		return errors.New("the Linrad file has samples of more than 16 bits: record with 16")
	}
	if int32(le.Uint32(h[linradDirection:])) < 0 {
		slog.Warn("the header says that the spectrum is mirrored, and it is read as it is", "file", d.name)
	}
	d.rate = float64(int32(le.Uint32(h[linradRate:])))
	d.frequency = math.Round(math.Float64frombits(le.Uint64(h[linradMHz:]))*1e9) / 1e3 // to the millihertz
	if err := d.setLayout(&ci16, int64(receivers)); err != nil {
		return err
	}
	return d.add(linradSize, file.Size(), 0)
}
