package main

import "testing"

func TestHertz(t *testing.T) {
	for text, want := range map[string]hertz{
		"433.92M": 433920000, "433.92m": 433920000, "250k": 250000, "2.4e6": 2400000, "1.09G": 1090000000, "48000": 48000,
	} {
		var got hertz
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("%q gives %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "M", "0", "-1k", "NaN", "Inf", "1e999", "2,4M", "1kk", "1k5", "1.0k5", "fast"} {
		var got hertz
		if got.Set(text) == nil {
			t.Errorf("%q is taken for %v", text, got)
		}
	}
}
