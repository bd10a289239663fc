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
		chromedp.Flag("autoplay-policy", "no-user-gesture-required"),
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
			if cmplx.Abs(z-cmplx.Rect(1/shapeScale, float64(2*i+1)*math.Pi/4)) < 0.14 {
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

// do runs some JavaScript, in which $ finds an element.
func (b tab) do(format string, args ...any) {
	b.t.Helper()
	run(b, chromedp.Evaluate[chromedp.Void]("{const $ = (s) => document.querySelector(s);"+fmt.Sprintf(format, args...)+"}"))
}

// enter sets a control, as a user does.
func (b tab) enter(selector, value string) {
	b.t.Helper()
	b.do(`$(%q).value = %q; for (const name of ["input", "change"]) $(%[1]q).dispatchEvent(new Event(name, {bubbles: true}))`, selector, value)
}

// card waits for the card of the station with a modulation, and returns its selector.
func (b tab) card(modulation string) string {
	b.t.Helper()
	place := fmt.Sprintf(`[...document.querySelectorAll("#stations .modulation")].findIndex((e) => e.textContent === %q) + 1`, modulation)
	b.await("%s > 0", place)
	return fmt.Sprintf("#stations .card:nth-child(%d) ", run(b, chromedp.Evaluate[int](place)))
}

// drag moves the mouse across the band, between two shares of its width.
func (b tab) drag(from, to float64) {
	b.t.Helper()
	box := run(b, chromedp.Evaluate[struct{ Left, Top, Width float64 }](`document.querySelector("#view").getBoundingClientRect().toJSON()`))
	run(b, chromedp.MouseEvent(chromedp.MousePressed, box.Left+from*box.Width, box.Top+60, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	run(b, chromedp.MouseEvent(chromedp.MouseReleased, box.Left+to*box.Width, box.Top+60, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}
