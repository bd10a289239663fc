//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sigmf"
)

func TestBenchGivesARateForEachJob(t *testing.T) {
	defer func(all []benchJob) { benchJobs = all }(benchJobs)
	benchJobs = []benchJob{benchJobs[0], benchJobs[len(benchJobs)-1]}
	table, _ := execute(t, "bench", "--duration", "200ms")
	if rates := regexp.MustCompile(`(?m)^2 antennas.* \d+\.\d$`).FindAll(table, -1); len(rates) != 2 {
		t.Errorf("the table is\n%s", table)
	}
}

func reportRate(b *testing.B, frames int) {
	b.ReportMetric(float64(b.N)*float64(frames)/1e6/b.Elapsed().Seconds(), "MS/s")
}

// BenchmarkJobs runs the bench command's jobs, and the largest array, on 7 s of signal.
func BenchmarkJobs(b *testing.B) {
	const frames = 16 * benchFrames
	for _, job := range append(slices.Clone(benchJobs), benchJob{name: "32 antennas, 24 stations", antennas: 32, stations: 24}) {
		b.Run(job.name, func(b *testing.B) {
			recording := job.record()
			for b.Loop() {
				check(b, job.separate(b.Context(), recording.Loop(frames)))
			}
			reportRate(b, frames)
		})
	}
}

// save writes so many frames of a job's scene as a SigMF recording, and returns its name.
func (j benchJob) save(b *testing.B, frames int) string {
	whole, stem := j.record().Block(0, benchFrames), filepath.Join(b.TempDir(), "rx")
	file, err := sigmf.Create(stem, sigmf.Header{Layout: whole.Layout, Rate: benchRate}, false)
	check(b, err)
	for at := 0; at < frames; at += benchFrames {
		check(b, file.Write(int64(at), whole.Frames(0, min(benchFrames, frames-at))))
	}
	check(b, file.Close())
	return stem
}

// timeProgram times a command as a process, start-up included.
func timeProgram(b *testing.B, frames int, args string) {
	for b.Loop() {
		var said strings.Builder
		cmd := program(b, strings.Fields(args)...)
		if cmd.Stderr = &said; cmd.Run() != nil {
			b.Fatal(said.String())
		}
	}
	reportRate(b, frames)
}

// BenchmarkLengths shows that time grows in proportion to a recording.
func BenchmarkLengths(b *testing.B) {
	for _, c := range []struct {
		job     benchJob
		seconds float64
	}{{benchJobs[0], 0.1}, {benchJobs[1], 2}, {benchJobs[1], 20}} {
		b.Run(fmt.Sprintf("%s/%gs", c.job.name, c.seconds), func(b *testing.B) {
			frames := int(c.seconds * benchRate)
			timeProgram(b, frames, "separate -o - "+c.job.save(b, frames))
		})
	}
}

func BenchmarkOutputs(b *testing.B) {
	const frames = 8 * benchFrames
	input := benchJobs[0].save(b, frames)
	for _, output := range []string{
		"-", "- --only 1", "- --out-format cs16", "- --out-format cu8", "- --demod nfm", "- --demod usb",
		"DIR", "DIR --out-format cs16", "DIR --out-format wav", "DIR --demod am",
	} {
		b.Run(output, func(b *testing.B) {
			timeProgram(b, frames, "separate --force "+input+" -o "+strings.Replace(output, "DIR", b.TempDir(), 1))
		})
	}
}

// BenchmarkInputs reads each kind of sample. The file formats differ in their headers alone.
func BenchmarkInputs(b *testing.B) {
	const frames = 8 * benchFrames
	input := benchJobs[0].save(b, frames)
	for _, format := range []string{"cu8", "cs8", "cs16", "cf32"} {
		dir := b.TempDir()
		raw, err := program(b, "separate", input, "-o", "-", "--out-format", format).Output()
		check(b, err)
		check(b, os.WriteFile(filepath.Join(dir, "raw"), raw, 0o600))
		b.Run(format, func(b *testing.B) {
			timeProgram(b, frames, fmt.Sprintf("separate -o - --channels 2 -s 2.4M --format %s %s/raw", format, dir))
		})
	}
}

// BenchmarkAlignment times a file for each antenna. Files with nothing in common are searched from end to end.
func BenchmarkAlignment(b *testing.B) {
	const repeats, late = 8, 1000
	whole, dir := benchJobs[0].record().Block(0, benchFrames), b.TempDir()
	size := whole.Layout.Format.Size()
	first, second := make([]byte, benchFrames*size), make([]byte, benchFrames*size)
	whole.Channel(first, 0)
	whole.Channel(second, 1)
	noise := make([]byte, len(second))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for name, data := range map[string][]byte{"first": first, "late": slices.Concat(second[late*size:], second[:late*size]), "unrelated": noise} {
		check(b, os.WriteFile(filepath.Join(dir, name), slices.Repeat(data, repeats), 0o600))
	}
	for _, name := range []string{"late", "unrelated"} {
		b.Run(name, func(b *testing.B) {
			timeProgram(b, repeats*benchFrames, fmt.Sprintf("separate -o - -s 2.4M --format %s %[2]s/first %[2]s/%s", whole.Layout.Format, dir, name))
		})
	}
}

// BenchmarkLatency feeds the live command in real time, and measures how long after a frame went in it comes out of the
// pipe. An operation is a second of signal; the first second, in which it locks, is not counted.
func BenchmarkLatency(b *testing.B) {
	const chunk = 1024 // frames written at a time
	for _, job := range benchJobs[:2] {
		b.Run(job.name, func(b *testing.B) {
			whole := job.record().Block(0, benchFrames)
			live := program(b, strings.Fields(fmt.Sprint(
				"live - --format cu8 -s 2.4M --latency 10ms --listen 127.0.0.1:0 -o - --only 1 --channels ", job.antennas))...)
			in, err := live.StdinPipe()
			check(b, err)
			out, err := live.StdoutPipe()
			check(b, err)
			check(b, live.Start())

			const second = int(benchRate) / chunk
			sent := make(chan time.Time, (b.N+2)*second)
			go func() {
				defer in.Close()
				began := time.Now()
				for i := range cap(sent) {
					time.Sleep(time.Until(began.Add(time.Duration(i) * time.Second * chunk / benchRate)))
					sent <- time.Now()
					_, _ = in.Write(whole.Frames(i*chunk%benchFrames, i*chunk%benchFrames+chunk)) // a failure shows in the output
				}
			}()
			var delays []time.Duration
			lane, frames := bufio.NewReader(out), make([]byte, chunk*dsp.CF32.Size())
			for range cap(sent) {
				_, err := io.ReadFull(lane, frames)
				check(b, err)
				delays = append(delays, time.Since(<-sent))
			}
			check(b, live.Wait())
			delays = slices.Sorted(slices.Values(delays[second : len(delays)-second]))
			b.ReportMetric(delays[len(delays)/2].Seconds()*1e3, "median-ms")
			b.ReportMetric(delays[len(delays)*99/100].Seconds()*1e3, "p99-ms")
		})
	}
}
