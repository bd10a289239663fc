package web

import (
	"bytes"
	"context"
	"fmt"
	"image/png"
	"math"
	"math/cmplx"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/unmix-sdr/unmix/hw/hwtest"
)

// tab is a page in headless Chromium. Any failure ends the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// browse starts Chromium. chromedp turns its sandbox off for root alone, who cannot start it otherwise.
func browse(t *testing.T) tab {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(hwtest.Program(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.WindowSize(1280, 800),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
	)...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return tab{t, ctx}
}

func run[T any](b tab, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

// await waits for a JavaScript condition to hold.
func (b tab) await(format string, args ...any) {
	b.t.Helper()
	condition := fmt.Sprintf(format, args...)
	if _, err := chromedp.Run(b.ctx, chromedp.Poll[chromedp.Void](condition)); err != nil {
		b.t.Fatalf("%s: %v", condition, err)
	}
}

func (b tab) awaitText(selector, text string) {
	b.t.Helper()
	b.await("document.querySelector(%q)?.textContent === %q", selector, text)
}

// ink returns the share of a plot's drawing that lies around each QPSK symbol, anticlockwise from the top right.
func (b tab) ink(selector string) (shares [4]float64) {
	b.t.Helper()
	data := run(b, chromedp.Evaluate[struct{ PNG []byte }](
		fmt.Sprintf(`({PNG: document.querySelector(%q).toDataURL().split(",")[1]})`, selector)))
	plot, err := png.Decode(bytes.NewReader(data.PNG))
	if err != nil {
		b.t.Fatal(err)
	}
	size, total := plot.Bounds().Dx(), 0.0
	for k := range size * size {
		x, y := k%size, k/size
		_, _, _, alpha := plot.At(x, y).RGBA()
		total += float64(alpha)
		z := complex(2*float64(x)/float64(size)-1, 1-2*float64(y)/float64(size))
		for i := range shares {
			if cmplx.Abs(z-cmplx.Rect(0.88, float64(2*i+1)*math.Pi/4)) < 0.25 {
				shares[i] += float64(alpha)
			}
		}
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

// checkConsole fails the test for every message that the page has logged. Chromium logs any refused or failed load.
func (b tab) checkConsole(page func()) {
	b.t.Helper()
	const end = "end of test"
	messages := chromedp.Console(b.ctx)
	page()
	run(b, chromedp.Evaluate[chromedp.Void](fmt.Sprintf("console.log(%q)", end)))
	for message, err := range messages {
		if err != nil {
			b.t.Fatal(err)
		}
		if message.Text == end {
			return
		}
		b.t.Errorf("console: %v", message)
	}
}

func TestPageInChromium(t *testing.T) {
	b := browse(t)
	scope := newFake(4, 3)
	scope.name = "<b>Dächer</b> &amp; masts"
	s, stop := serve(t, anyPort, scope)

	b.checkConsole(func() {
		run(b, chromedp.Navigate(s.URL()))
		b.awaitText("#health", "Live")
		b.awaitText("#source", scope.name+" (sigmf)")
		b.awaitText("#frequency", "433.92 MHz")
		b.awaitText("#stations .level", "−20 dBFS")
		b.awaitText("#stations .verdict", "separated")
		b.awaitText("#stations .sinr", "SINR 20 dB")
		b.awaitText("#alignment", "locked, 1234.5 samples and 31.0 ppm apart; slips: 2")
		b.awaitText("#flaws", "12 clipped: lower the gain")
		b.await(`document.querySelector("#stations path").getAttribute("d") === "M0 0L0 -64".repeat(4)`)
		b.await(`document.querySelector("#stations .card:nth-child(3) canvas").toDataURL().length > 8000`)

		// Station 1 is QPSK, station 3 is BPSK along the rising diagonal, and an antenna hears a smear.
		for selector, want := range map[string][4]float64{
			"#stations .card:nth-child(1) canvas": {0.25, 0.25, 0.25, 0.25},
			"#stations .card:nth-child(3) canvas": {0.5, 0, 0.5, 0},
			"#antennas .card:nth-child(4) canvas": {0, 0, 0, 0},
		} {
			got := b.ink(selector)
			for i := range want {
				if !(math.Abs(got[i]-want[i]) < 0.06) {
					t.Errorf("%s has %.2f of its ink at the symbols, want %.2f", selector, got, want)
					break
				}
			}
		}

		run(b, chromedp.EmulateViewport(360, 740))
		b.await("innerWidth === 360 && document.documentElement.scrollWidth <= innerWidth")

		scope.stations.Store(0)
		b.await(`document.querySelectorAll("#stations .card.off").length === 3`)
		b.await(`document.querySelector("#stations .empty").checkVisibility()`)
		b.awaitText("#antennas .level", "silent")
	})

	stop()
	b.awaitText("#health", "Reconnecting to unmix")
	serve(t, s.addr(), newFake(2, 1))
	b.awaitText("#health", "Live")
	b.await(`document.querySelectorAll(".card").length === 3`)
}
