package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

const automatic = "automatic"

// settings are what the API can change. In a request, nil leaves one as it is; in the state, it does not apply.
type settings struct {
	Frequency *float64  `json:"frequency,omitempty"` // Hz at the input's centre
	Gains     []float64 `json:"gains,omitzero"`
	Offset    *float64  `json:"offset,omitempty"`
	Bandwidth *float64  `json:"bandwidth,omitempty"`
	Scan      *bool     `json:"scan,omitempty"`
	Cancel    *bool     `json:"cancel,omitempty"`
	Contrast  *string   `json:"contrast,omitempty"`
	Update    *string   `json:"update,omitempty"`
	Frozen    *bool     `json:"frozen,omitempty"`
	Recording *bool     `json:"recording,omitempty"`
	Paused    *bool     `json:"paused,omitempty"`
	Loop      *bool     `json:"loop,omitempty"`
	Position  *float64  `json:"position,omitempty"` // seconds
	Length    *float64  `json:"length,omitempty"`   // which cannot be changed
}

func (s *Scope) settings(state *stream.State, status stream.Status) settings {
	now := settings{
		Frequency: &status.Frequency, Offset: &status.Offset, Bandwidth: &status.Bandwidth, Scan: &status.Scan, Cancel: &status.Cancel,
		Contrast: new(automatic), Update: new(automatic), Frozen: &state.Frozen,
	}
	if m := status.Method; m.Contrast != nil {
		*now.Contrast = fmt.Sprint(m.Contrast)
	}
	if m := status.Method; m.Update != 0 {
		*now.Update = m.Update.String()
	}
	if status.Input.Replayed {
		now.Paused = &status.Paused
	} else {
		now.Gains = append([]float64{}, *s.gains.Load()...)
	}
	if s.receiver.Reopen != nil {
		now.Loop, now.Position, now.Length = &status.Loop, new(rounded(status.Position.Seconds(), 2)), new(status.Input.Length.Seconds())
	}
	if s.controls.Recorder != nil {
		now.Recording = new(s.controls.Recorder.Recording())
	}
	return now
}

// change applies a request. All that can be checked beforehand is.
func (s *Scope) change(to settings) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	status := s.receiver.Status()
	method, err := to.method(status.Method)
	if err := cmp.Or(err, s.check(to, status)); err != nil {
		return err
	}
	edit := func(now *stream.Settings) { to.apply(now, method) }
	if to.Position != nil {
		err = s.receiver.ChangeAt(time.Duration(*to.Position*float64(time.Second)), edit)
	} else if to.beginsTake() {
		err = s.receiver.Change(edit)
	}
	if err == nil && to.Gains != nil {
		if err = s.receiver.SetGains(to.Gains); err == nil {
			s.gains.Store(&to.Gains)
		}
	}
	if err == nil && to.Frozen != nil {
		s.receiver.Runner().Freeze(*to.Frozen)
	}
	if err == nil && to.Paused != nil {
		err = s.receiver.Pause(*to.Paused)
	}
	if err == nil && to.Recording != nil {
		err = s.controls.Recorder.Record(*to.Recording)
	}
	return err
}

func (to settings) beginsTake() bool {
	return cmp.Or(to.Frequency, to.Offset, to.Bandwidth, to.Position) != nil || cmp.Or(to.Scan, to.Cancel, to.Loop) != nil ||
		cmp.Or(to.Contrast, to.Update) != nil
}

func (s *Scope) check(to settings, status stream.Status) error {
	const highest, leastGain, mostGain = 1e11, -100, 200 // Hz; dB
	switch length := status.Input.Length.Seconds(); {
	case to.Length != nil:
		return errors.New("a recording's length cannot be changed")
	case to.Frequency != nil && !(*to.Frequency > 0 && *to.Frequency < highest):
		return errors.New("the frequency must be a positive number of hertz")
	case to.Bandwidth != nil && *to.Bandwidth < 0:
		return errors.New("the bandwidth must be a positive number of hertz, or 0 for the whole band")
	case to.Gains != nil && (len(to.Gains) == 0 || slices.Min(to.Gains) < leastGain || slices.Max(to.Gains) > mostGain):
		return errors.New("give one gain in dB for all channels, or one for each")
	case (to.Gains != nil || to.Frequency != nil) && status.Input.Replayed:
		return errors.New("only a radio has a frequency and a gain to set")
	case to.Paused != nil && !status.Input.Replayed:
		return errors.New("a radio cannot be paused")
	case to.Position != nil && !(*to.Position >= 0 && *to.Position < length):
		return fmt.Errorf("the position must be within the recording's %g s", length)
	case to.Recording != nil && s.controls.Recorder == nil:
		return errors.New("there is no folder to record to: start unmix with -o DIR")
	case to.Frozen != nil && *to.Frozen && to.beginsTake():
		return errors.New("new weights cannot be frozen before they have been learned")
	}
	return nil
}

func (to settings) method(m ica.Method) (_ ica.Method, err error) {
	if to.Contrast != nil {
		if m.Contrast = nil; *to.Contrast != automatic {
			m.Contrast, err = ica.ParseContrast(*to.Contrast)
		}
	}
	if to.Update != nil && err == nil {
		if m.Update = 0; *to.Update != automatic {
			m.Update, err = ica.ParseUpdate(*to.Update)
		}
	}
	if cmp.Or(to.Contrast, to.Update) != nil && m.Contrast == nil && m.Update == 0 {
		m = ica.Method{}
	}
	return m, err
}

// apply edits a take's settings. Cancelling and the other ways across the band switch each other off.
func (to settings) apply(s *stream.Settings, m ica.Method) {
	if to.Cancel == nil {
		s.Cancel = s.Cancel && !valueOr(to.Scan, false) && valueOr(to.Bandwidth, 0) == 0
	} else if s.Cancel = *to.Cancel; s.Cancel {
		s.Scan, s.Bandwidth = false, 0
	}
	s.Frequency, s.Offset, s.Bandwidth = valueOr(to.Frequency, s.Frequency), valueOr(to.Offset, s.Offset), valueOr(to.Bandwidth, s.Bandwidth)
	if s.Scan, s.Loop, s.Method = valueOr(to.Scan, s.Scan), valueOr(to.Loop, s.Loop), m; s.Bandwidth == 0 {
		s.Offset = 0
	}
}

func valueOr[T any](given *T, otherwise T) T { return *cmp.Or(given, &otherwise) }
