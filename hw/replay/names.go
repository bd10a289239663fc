package replay

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// hints are what a file's name says. What it leaves out, or says in two ways that differ, is zero.
type hints struct {
	stored          *SampleType
	channels        int64
	rate, frequency float64
}

// Names that a recorder builds from fixed fields.
var (
	gqrxName    = regexp.MustCompile(`(?i)gqrx_\d{8}_\d{6}_(\d+)_(\d+)_fc`)
	rspName     = regexp.MustCompile(`(?i)iq_pcm16_ch(\d+)_cf(\d+(?:\.\d+)?)_sr(\d+(?:\.\d+)?)`)
	kiwiName    = regexp.MustCompile(`(?i)^\d{8}T\d{6}Z_(\d+)_(?:.*_)?iq\.wav$`)
	urhName     = regexp.MustCompile(`(?i)-(\d+(?:[_.,]\d+)?)([kmg]?)Hz-(\d+(?:[_.,]\d+)?)([kmg]?)Sps`) // a bandwidth may follow
	nameWord    = regexp.MustCompile(`(?:\d[.,]\d|[\pL\d])+`)
	quantity    = regexp.MustCompile(`(?i)^(\d+(?:[.,]\d+)?)([kmg]?)(hz|sps|)$`)
	channelWord = regexp.MustCompile(`(?i)^\d+ch$`)
)

// extensions are the sample types that go by another name than their own.
var extensions = map[string]*SampleType{
	".data": &cu8, ".complex16u": &cu8, ".complex16s": &ci8, ".complex32u": &cu16, ".complex32s": &ci16,
	".complex": &cf32, ".cfile": &cf32, ".fc32": &cf32, ".fc64": &cf64, ".sc16": &ci16, ".sc8": &ci8,
}

func parseName(path string) hints {
	name := filepath.Base(path)
	h := parseWords(nameWord.FindAllString(name, -1))
	if m := gqrxName.FindStringSubmatch(name); m != nil {
		h = hints{stored: &cf32, channels: 1, frequency: number(m[1], ""), rate: number(m[2], "")}
	} else if m := rspName.FindStringSubmatch(name); m != nil {
		tuners, _ := strconv.ParseInt(m[1], 10, 64) // saturates
		h = hints{stored: &ci16, channels: tuners, frequency: number(m[2], ""), rate: number(m[3], "")}
	} else if m := urhName.FindStringSubmatch(name); m != nil {
		h.frequency, h.rate = number(m[1], m[2]), number(m[3], m[4])
	} else if m := kiwiName.FindStringSubmatch(name); m != nil {
		h.frequency = number(m[1], "")
	}
	own, _ := ParseSampleType(strings.TrimPrefix(extension(name), "."))
	h.stored = cmp.Or(own, extensions[extension(name)], h.stored)
	return h
}

// parseWords follows rtl_433, for which a bare M marks the frequency and a bare k the rate.
func parseWords(words []string) hints {
	var types agreed[string]
	var rate, hertz, mega, metres agreed[float64]
	h := hints{channels: 1}
	for _, word := range words {
		if t, err := ParseSampleType(word); err == nil {
			types.add(t.name)
		} else if channelWord.MatchString(word) {
			h.channels = 0 // "2ch" may be two antennas, or the I and Q of one
		} else if m := quantity.FindStringSubmatch(word); m != nil {
			switch v, unit := number(m[1], m[2]), strings.ToLower(m[3]); {
			case unit == "hz":
				hertz.add(v)
			case unit == "sps", strings.EqualFold(m[2], "k"):
				rate.add(v)
			case m[2] == "M":
				mega.add(v)
			case m[2] == "m":
				metres.add(v)
			}
		}
	}
	h.stored, _ = ParseSampleType(types.value)
	h.rate, h.frequency = rate.value, cmp.Or(hertz.value, mega.value)
	if h.rate != 0 && !hertz.seen && !mega.seen {
		h.frequency = metres.value // with no rate beside it, "40m" is likelier a band
	}
	return h
}

// agreed is a value that may be stated several times. It is zero if the statements differ.
type agreed[T comparable] struct {
	value T
	seen  bool
}

func (a *agreed[T]) add(v T) {
	if a.seen && v != a.value {
		var unknown T
		v = unknown
	}
	a.value, a.seen = v, true
}

var decimalPoint = strings.NewReplacer(",", ".", "_", ".")

// number reads digits with a prefix such as M. Written as an exponent, the prefix keeps 433.92M exact.
func number(digits, prefix string) float64 {
	exponent := map[string]string{"k": "e3", "m": "e6", "g": "e9"}[strings.ToLower(prefix)]
	v, _ := strconv.ParseFloat(decimalPoint.Replace(digits)+exponent, 64) // at worst infinite, which settle refuses
	return v
}

// parseRaw describes a file of bare samples by its name.
func parseRaw(d *description, size int64) error {
	h := parseName(d.path)
	d.kind, d.rate, d.frequency = "raw", h.rate, h.frequency
	if h.channels == 0 && d.options.Channels == 0 {
		return errors.New("the name leaves open how many antennas are interleaved: say so with --channels")
	}
	if err := d.setLayout(h.stored, h.channels); err != nil {
		return err
	}
	return d.add(0, size, 0)
}
