package main

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// hertz is a flag for a frequency or a rate, written as 433.92M, 250k or 2.4e6. It is 0 until set.
type hertz float64

// As in rtl_sdr, a suffix may be in either case, so m is mega. Rewriting it as an exponent keeps 433.92M exact.
var exponents = map[string]string{"k": "e3", "m": "e6", "g": "e9"}

func (h *hertz) Set(text string) error {
	for suffix, exponent := range exponents {
		if number, ok := strings.CutSuffix(strings.ToLower(text), suffix); ok {
			text = number + exponent
		}
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || !(v > 0) || math.IsInf(v, 0) {
		return errors.New("want a positive number such as 433.92M, 250k or 2.4e6")
	}
	*h = hertz(v)
	return nil
}

func (h *hertz) String() string { return strconv.FormatFloat(float64(*h), 'f', -1, 64) }

func (*hertz) Type() string { return "HZ" }

// count is a flag for a whole number from 1. It is 0 until set.
type count int

func (c *count) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("want a whole number from 1")
	}
	*c = count(n)
	return nil
}

func (c *count) String() string { return strconv.Itoa(int(*c)) }

func (*count) Type() string { return "N" }

// latencyFlag adds --latency. The latency is 0 until set.
func latencyFlag(cmd *cobra.Command, latency *time.Duration) {
	const usage = "hold samples back for at most this `TIME`, such as 10ms\n(default: 100ms when live, else what separates best)"
	timeFlag(cmd, "latency", usage, latency)
}

// timeFlag adds a flag for a positive time.
func timeFlag(cmd *cobra.Command, flag, usage string, value *time.Duration) {
	cmd.Flags().Func(flag, usage, func(text string) (err error) {
		if *value, err = time.ParseDuration(text); err != nil || *value <= 0 {
			return errors.New("want a positive time with its unit, such as 10ms or 0.5s")
		}
		return nil
	})
}

// seconds is a flag for a time in a recording, written as 1m30s or as a bare 90.
type seconds struct {
	value *time.Duration
	least time.Duration
}

func (s *seconds) Set(text string) error {
	t, err := time.ParseDuration(text)
	if v, notBare := strconv.ParseFloat(text, 64); notBare == nil {
		t, err = time.ParseDuration(strconv.FormatFloat(v, 'f', -1, 64) + "s")
	}
	if err != nil || t < s.least {
		return errors.New("want a positive time, such as 90, 1m30s or 250ms")
	}
	*s.value = t
	return nil
}

func (s *seconds) String() string {
	if *s.value == 0 {
		return ""
	}
	return s.value.String()
}

func (*seconds) Type() string { return "TIME" }

// gains is a flag for a list of gains in dB.
type gains []float64

func (g *gains) Set(text string) error {
	*g = nil
	for field := range strings.SplitSeq(text, ",") {
		dB, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || math.IsNaN(dB) || math.IsInf(dB, 0) {
			return errors.New("want a gain in dB, such as 30, or one for each channel, such as 20,32.8")
		}
		*g = append(*g, dB)
	}
	return nil
}

func (g *gains) String() string { return strings.Trim(fmt.Sprint([]float64(*g)), "[]") }

func (*gains) Type() string { return "DB" }

// choiceFlag adds a flag that takes one of the choices by name.
func choiceFlag[T any](cmd *cobra.Command, flag, usage string, value *T, choices map[string]T) {
	names := slices.Sorted(maps.Keys(choices))
	list := strings.Join(names, ", ")
	cmd.Flags().Func(flag, usage+":\n"+list, func(name string) error {
		choice, ok := choices[name]
		if !ok {
			return errors.New("want one of " + list)
		}
		*value = choice
		return nil
	})
	completeFlag(cmd, flag, names)
}

func completeFlag(cmd *cobra.Command, flag string, names []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}
