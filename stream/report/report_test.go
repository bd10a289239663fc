package report

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

var source = hw.Info{Name: "rx", Kind: "sigmf", Layout: dsp.Layout{Channels: 2}, Rate: 1000, Frequency: 433.92e6}

func gather(t *testing.T, counts stream.Counts, spans ...ica.Span) *Report {
	t.Helper()
	log := NewLog(source, ica.Method{}, 2)
	if err := log.Write(nil, spans); err != nil {
		t.Fatal(err)
	}
	return log.Report(counts)
}

func span(start, end int64, stations ...ica.Station) ica.Span {
	return ica.Span{Start: start, End: end, Stations: stations}
}

func saved(t *testing.T, r *Report) (decoded any) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.json")
	if err := r.Save(path); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestReport(t *testing.T) {
	steady := ica.Station{ID: 1, Lane: 0, Level: -10, SINR: 25, Verdict: ica.Separated, Steering: []complex128{1, 0.5i}}
	r := gather(t, stream.Counts{In: 1100, Out: 1000, Dropped: 100, Flaws: ica.Flaws{Clipped: 7}},
		span(0, 100, steady),
		span(100, 200, steady, ica.Station{ID: 2, Lane: 1, Level: -20, SINR: 4, Verdict: ica.Mixed, Steering: []complex128{0.1, 1}}),
		span(200, 900),
		span(1000, 1100, ica.Station{ID: 2, Lane: 0, Level: -30, SINR: 10, Verdict: ica.Separated, Steering: []complex128{-0.25, 1}}),
	)

	var want any
	if err := json.Unmarshal([]byte(`{
		"version": 1,
		"method": {"contrast": "automatic", "update": "automatic", "orthogonalization": "automatic"},
		"input": {"name": "rx", "format": "sigmf", "channels": 2, "sample_rate": 1000, "frequency": 433920000},
		"lanes": 2, "samples": 1000, "dropped": 100, "missing": 0, "output": {"lost": 0, "clipped_values": 0},
		"flaws": {"invalid_values": 0, "clipped_values": 7, "zero_samples": 0},
		"stations": [
			{"id": 1, "lanes": [1], "level_dbfs": -10, "steering": [[1, 0], [0, 0.5]], "samples_on": 200,
				"modulation": "unknown", "locked": false,
				"sinr_db": 25, "verdict": "separated", "samples_by_verdict": {"separated": 200, "mixed": 0, "searching": 0},
				"on": [{"start": 0, "end": 200}]},
			{"id": 2, "lanes": [2, 1], "level_dbfs": -22.6, "steering": [[-0.25, 0], [1, 0]], "samples_on": 200,
				"modulation": "unknown", "locked": false,
				"sinr_db": 7, "verdict": "mixed", "samples_by_verdict": {"separated": 100, "mixed": 100, "searching": 0},
				"on": [{"start": 100, "end": 200}, {"start": 1000, "end": 1100}]}
		]}`), &want); err != nil {
		t.Fatal(err)
	}
	if got := saved(t, r); !reflect.DeepEqual(got, want) {
		t.Errorf("report.json holds\n%v, want\n%v", got, want)
	}

	const table = `  Station  Lane       Level     SINR    Verdict     From       To   On for  Modulation  Rate  EVM
        1     1  -10.0 dBFS  25.0 dB  separated  0.000 s  0.200 s  0.200 s     unknown     -    -
        2   2,1  -22.6 dBFS   7.0 dB      mixed  0.100 s  1.100 s  0.200 s     unknown     -    -

  Station   Antenna 1   Antenna 2
        1  1.00    0°  0.50   90°
        2  0.25  180°  1.00    0°
100 samples (0.100 s) were dropped: the separator fell behind.
7 of 4000 I and Q values are clipped: lower the gain.
`
	if got := r.Table(); got != table {
		t.Errorf("the table is\n%swant\n%s", got, table)
	}
}

func TestNoStationIsSaid(t *testing.T) {
	r := gather(t, stream.Counts{In: 500, Out: 500}, span(0, 500))
	if got := r.Table(); !strings.HasPrefix(got, "No station found in 0.500 s") {
		t.Errorf("the table is %q", got)
	}
	if got := saved(t, r).(map[string]any)["stations"]; !reflect.DeepEqual(got, []any{}) {
		t.Errorf("stations is %v, want an empty list", got)
	}
}

func TestNumbersStayFinite(t *testing.T) {
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64} {
		r := gather(t, stream.Counts{}, span(0, 10, ica.Station{ID: 1, Level: v, SINR: v, Steering: []complex128{complex(v, v)}}))
		saved(t, r) // JSON refuses NaN and Inf
		if table := r.Table(); strings.Contains(table, "NaN") || strings.Contains(table, "Inf") {
			t.Errorf("%v gives the table\n%s", v, table)
		}
	}
}

func TestLongRunsStayBounded(t *testing.T) {
	const bursts = 10 * maxStations
	var spans []ica.Span
	for i := range int64(bursts) {
		start := 100*i + 1e6*(i/1000) // in groups of a thousand
		spans = append(spans, span(start, start+10, ica.Station{ID: 1}, ica.Station{ID: int(2 + i), Lane: 1}))
	}
	r := gather(t, stream.Counts{}, spans...)
	if len(r.Stations) != maxStations || !r.Truncated {
		t.Errorf("the report has %d stations, and truncated is %v", len(r.Stations), r.Truncated)
	}
	s := r.Stations[0]
	if len(s.On) != bursts/1000+1 || s.On[0] != (Interval{0, 99910}) || s.Bridged < 90 || s.SamplesOn != 10*bursts {
		t.Errorf("want an interval for each group, and the exact time on; got %+v", s)
	}
}

func TestTableKeepsToTheStationsOnLongest(t *testing.T) {
	var spans []ica.Span
	for id := 1; id <= 300; id++ {
		spans = append(spans, span(int64(1000*id), int64(1001*id), ica.Station{ID: id}))
	}
	table := gather(t, stream.Counts{}, spans...).Table()
	if strings.Count(table, "dBFS") != tableStations || strings.Contains(table, " 284 ") ||
		!strings.Contains(table, " 285 ") || !strings.Contains(table, "16 of 300 stations") {
		t.Errorf("the table is\n%s", table)
	}
}
