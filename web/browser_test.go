package web

import (
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/replay"
	"github.com/unmix-sdr/unmix/hw/sigmf"
	"github.com/unmix-sdr/unmix/hw/sim"
)

func TestTheDemoInChromium(t *testing.T) {
	if testing.Short() {
		t.Skip("the demo is too fast a stream for the race detector")
	}
	b := browse(t)
	show, err := sim.NewShow()
	check(t, err)
	s, _ := serve(t, anyPort, running(t, newScope(t, hw.Paced(show), Controls{Show: show})))
	b.checkConsole(func() {
		run(b, chromedp.Navigate(s.URL()))
		b.awaitText("#health", "Replay")
		for _, modulation := range []string{"16-QAM", "FM", "AM"} {
			b.card(modulation)
		}
		qpsk := b.card("QPSK")
		b.awaitText(qpsk+".baud", "142 kBd")
		b.awaitText(qpsk+".offset", "+3.1 kHz")
		b.awaitText(qpsk+".shape", "locked")
		if ink := b.ink(qpsk + "canvas"); !(slices.Min(ink[:]) > 0.2) || ink[0]+ink[1]+ink[2]+ink[3] < 0.95 {
			t.Errorf("the QPSK station has %.2f of its ink at the symbols", ink)
		}
		b.do(`$(%q).click()`, qpsk+".raw")
		b.awaitText(qpsk+".shape", "raw IQ")
		for _, smear := range []string{qpsk + "canvas", "#antennas canvas"} {
			if ink := b.ink(smear); !(slices.Max(ink[:]) < 0.06) {
				t.Errorf("%s has %.2f of its ink at the symbols", smear, ink)
			}
		}

		b.do(`$("[aria-label=Jammer] .on").click()`)
		b.card("noise-like")
		b.do(`$("[aria-label=QPSK] .on").click(); $("[aria-label=FM] .moving").click()`)
		b.await(`document.querySelector("#stations .card.off .modulation")?.textContent === "QPSK"`)
		b.await(`document.querySelector("[aria-label=FM] .moving").ariaPressed === "true"`)

		run(b, chromedp.EmulateViewport(360, 740))
		b.do(`$("#insight").open = true`)
		b.await(`document.querySelector("#sinr-history canvas") && innerWidth === 360 && document.documentElement.scrollWidth <= innerWidth`)
	})
}

// replayOfPair returns a scope on a recording of so many seconds, with a name that looks like markup.
func replayOfPair(t *testing.T, seconds int) *Scope {
	scene := pair()
	scene.Samples = int64(scene.Rate)
	second, stem := sim.Record(scene).Block(0, int(scene.Samples)), filepath.Join(t.TempDir(), "pair")
	w, err := sigmf.Create(stem, sigmf.Header{Layout: second.Layout, Rate: scene.Rate, Frequency: scene.Frequency}, false)
	check(t, err)
	for k := range int64(seconds) {
		check(t, w.Write(k*scene.Samples, second.Data))
	}
	check(t, w.Close())
	open := func(at time.Duration, loop bool) (hw.Source, error) {
		sources, _, err := replay.Open([]string{stem}, replay.Options{Start: at, Live: true, Loop: loop})
		if err != nil {
			return nil, err
		}
		return renamed{sources[0], "<b>Dächer</b> &amp; masts"}, nil
	}
	source, err := open(0, false)
	check(t, err)
	t.Cleanup(func() { source.Close() })
	scope := newScope(t, source, Controls{})
	scope.receiver.Reopen = open
	return running(t, scope)
}

func TestTheControlsInChromium(t *testing.T) {
	b := browse(t)
	run(b, chromedp.Navigate("about:blank")) // it is slow to start, and the replay will not wait
	scope := replayOfPair(t, 20)
	s, stop := serve(t, anyPort, scope)
	settle := func(holds func(settings) bool) { s.await(t, func(h header) bool { return holds(h.Settings) }) }
	b.checkConsole(func() {
		run(b, chromedp.Navigate(s.URL()))
		b.awaitText("#source", "<b>Dächer</b> &amp; masts (sigmf)")
		b.do(`$("#loop").click()`)
		settle(func(now settings) bool { return *now.Loop })

		t.Log("seeking")
		b.enter("#position", "17")
		b.awaitText("#time", "0:17 / 0:20")
		b.do(`$("#paused").click()`)
		b.awaitText("#health", "Paused")
		b.enter("#position", "19.5")
		b.awaitText("#time", "0:00 / 0:20")

		t.Log("tuning")
		b.drag(0.5, 0.7)
		settle(func(now settings) bool { return *now.Offset == 20e3 && *now.Bandwidth == 40e3 })
		b.await(`document.querySelector("#tune").value === "433.94 MHz"`)
		run(b, chromedp.KeyEvent(kb.ArrowRight))
		settle(func(now settings) bool { return *now.Offset == 30e3 })
		b.enter("#tune", "433,935")
		s.await(t, func(h header) bool {
			return h.Frequency == 433.935e6 && len(h.Stations) == 2 && h.Stations[0].Bandwidth > 0
		})
		b.await(`document.querySelector("#tune").value === "433.935 MHz"`)
		b.awaitText(b.card("QPSK")+".offset", "+5 kHz")
		b.drag(0.6, 0.6)
		settle(func(now settings) bool { return math.Abs(*now.Offset-20e3) < 2e3 && *now.Bandwidth < 30e3 })
		b.do(`$("#cancel").click()`)
		settle(func(now settings) bool { return *now.Cancel && *now.Bandwidth == 0 })
		b.await(`document.querySelector("#removed").textContent.endsWith("removed")`)
		b.do(`$("#cancel").click()`)

		t.Log("the method")
		b.do(`$("#insight").open = true`)
		b.await(`document.querySelector("#contrast").length > 3`)
		b.enter("#contrast", "kurtosis")
		s.await(t, func(h header) bool {
			return *h.Settings.Contrast == "kurtosis" && len(h.Stations) == 2 && h.Samples < 100_000
		})
		b.await(`document.querySelector("#certificate").textContent.includes("maximum")`)
		b.do(`$("#frozen").click()`)
		settle(func(now settings) bool { return *now.Frozen })
		b.do(`$("#reset").click()`)
		s.await(t, func(h header) bool { return !*h.Settings.Frozen && len(h.Stations) == 2 && h.Samples > 200_000 })

		t.Log("listening")
		b.do(`const start = AudioBufferSourceNode.prototype.start; window.heard = 0;
			AudioBufferSourceNode.prototype.start = function (at) {
				if (Math.max(...this.buffer.getChannelData(0)) > 0.05 && this.context.state === "running") heard += this.buffer.duration;
				start.call(this, at);
			};
			$(%q).click()`, b.card("FM")+".listen")
		b.await("heard > 0.5")
		b.do(`heard = 0; $("#antennas .listen").click()`)
		b.await(`heard > 0.5 && document.querySelectorAll(".listen[aria-pressed=true]").length === 1`)
		b.do(`$("#antennas .listen").click(); $("#insight").open = false`)

		t.Log("reconnecting")
		b.await(`!document.querySelector(".listen[aria-pressed=true]")`)
		b.do(`new MutationObserver(() => window.lost ||= $("#health").textContent === "Reconnecting").observe($("#health"), {childList: true})`)
		stop()
		serve(t, s.addr(), scope)
		b.await(`window.lost && document.querySelector("#health").textContent === "Replay"`)
		b.card("QPSK")
	})
}
