package web

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/dsp/audio"
	"github.com/unmix-sdr/unmix/dsp/symbol"
	"github.com/unmix-sdr/unmix/hw"
)

var refused = []string{
	``, `[]`, `{`, `{} {}`, `{"volume": 1}`, `{"scan": 1}`, `{"offset": 1e999}`, `{"offset": 1e300, "bandwidth": 1000}`, `{"bandwidth": -1}`,
	`{"bandwidth": 1e-9}`, `{"bandwidth": 1e9}`, `{"contrast": "<b>"}`, `{"update": ""}`, `{"frequency": 868e6}`, `{"gains": [30]}`,
	`{"position": 1}`, `{"loop": true}`, `{"recording": true}`, `{"length": 1}`, `{"scan": true, "cancel": true}`,
	`{"scan": true, "frozen": true}`, `{"contrast": "` + strings.Repeat("a", maxRequest) + `"}`,
}

func TestABadRequestIsExplainedAndChangesNothing(t *testing.T) {
	s, _ := servePair(t)
	before := s.await(t, func(h header) bool { return h.Samples > 0 })
	for _, body := range refused {
		if status, text := s.call(t, "PATCH", "/api/settings", body); status/100 != 4 || strings.Count(text, "\n") != 1 {
			t.Errorf("%.40s: %d %q", body, status, text)
		}
	}
	for _, path := range []string{"/audio", "/audio?mode=am", "/audio?antenna=3&mode=am", "/audio?antenna=-1&mode=am", "/audio?station=1&antenna=1&mode=am", "/audio?station=1"} {
		if status, _ := s.call(t, "GET", path, "", upgrade); status != http.StatusBadRequest {
			t.Errorf("%s: %d", path, status)
		}
	}
	if after := s.await(t, func(h header) bool { return h.Samples > before.Samples }); after.Take != 1 || !reflect.DeepEqual(after.Settings, before.Settings) {
		t.Errorf("take %d has %+v", after.Take, after.Settings)
	}
}

func FuzzSettings(f *testing.F) {
	for _, body := range append(refused[:len(refused)-1:len(refused)-1], `{"offset": 5e3, "bandwidth": 9e3, "contrast": "asinh", "update": "gradient"}`) {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		scope := newScope(t, paced(t, pair()), Controls{})
		before := scope.receiver.Status()
		request, err := parse[settings](strings.NewReader(body))
		if err == nil && scope.change(request) != nil && !reflect.DeepEqual(scope.receiver.Status(), before) {
			t.Errorf("it was refused, and left %+v", scope.receiver.Status())
		}
		decode(t, scope.encode())
	})
}

// radio is a live source that can be tuned.
type radio struct {
	hw.Source
	told chan []float64
}

func (r radio) Info() hw.Info {
	info := r.Source.Info()
	info.Replayed = false
	return info
}

func (r radio) Tune(hz float64) error       { r.told <- []float64{hz}; return nil }
func (r radio) SetGains(dB []float64) error { r.told <- dB; return nil }

func TestTheRadiosFrequencyAndGain(t *testing.T) {
	r := radio{paced(t, pair()), make(chan []float64, 2)}
	s, _ := serve(t, anyPort, running(t, newScope(t, r, Controls{Gains: []float64{10}})))
	if status, text := s.call(t, "PATCH", "/api/settings", `{"frequency": 868e6, "gains": [20, 30]}`); status != http.StatusNoContent {
		t.Fatal(status, text)
	}
	h := s.await(t, func(h header) bool { return h.Frequency == 868e6 })
	if told := slices.Concat(<-r.told, <-r.told); !slices.Equal(told, []float64{868e6, 20, 30}) || !slices.Equal(h.Settings.Gains, told[1:]) {
		t.Errorf("the radio was told %v, and the settings are %+v", told, h.Settings)
	}
}

func TestDiagnosticsCertifyTheSeparation(t *testing.T) {
	s, _ := servePair(t)
	var d diagnostics
	s.await(t, func(header) bool {
		_, text := s.call(t, "GET", "/api/diagnostics", "")
		check(t, json.Unmarshal([]byte(text), &d))
		return len(d.Stability) == 2
	})
	if d.Certificate.Kind != "maximum" || *d.Objective < 1.6 || *d.Objective > 2 || len(d.Eigenvalues) != 2 {
		t.Errorf("%+v, %+v", d, d.Certificate)
	}
}

// purity returns the share of some sound's power that lies within 5% of the harmonics of a pitch in Hz.
func purity(t *testing.T, s *Server, subject string, pitch float64) float64 {
	const skipped, bins = 8000, 4096
	var sound []complex64
	for conn := s.dial(t, "/audio?mode=nfm&"+subject); len(sound) < skipped+3*bins; {
		_, pcm, err := conn.ReadMessage()
		check(t, err)
		for pair := range slices.Chunk(pcm, 2) {
			sound = append(sound, complex(float32(int16(binary.LittleEndian.Uint16(pair))), 0))
		}
	}
	var tone, total float64
	for bin, power := range new(dsp.Periodogram).Powers(sound[skipped:], bins)[bins/2:] {
		if total += float64(power); math.Abs(math.Remainder(float64(bin)*audio.Rate/bins/pitch, 1)) < 0.05 {
			tone += float64(power)
		}
	}
	return tone / total
}

func TestAStationSoundsClearerThanAnAntenna(t *testing.T) {
	s, _ := servePair(t)
	isFM := func(s station) bool { return s.Modulation == symbol.FM }
	h := s.await(t, func(h header) bool { return slices.ContainsFunc(h.Stations, isFM) })
	station := purity(t, s, "station="+strconv.Itoa(h.Stations[slices.IndexFunc(h.Stations, isFM)].ID), 880)
	s.call(t, "PATCH", "/api/settings", `{"offset": 21000, "bandwidth": 20000}`)
	if antenna := purity(t, s, "antenna=1", 880); station < 0.95 || antenna > 0.9 {
		t.Errorf("the tune is %.2f of the station's sound, and %.2f of the antenna's", station, antenna)
	}
}
