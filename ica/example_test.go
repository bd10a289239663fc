package ica_test

import (
	"fmt"
	"log"

	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/ica/cmat"
)

// collision simulates two stations on one frequency, heard by three antennas.
func collision() *sim.Recording {
	return sim.Record(sim.Scene{Antennas: 3, Samples: 50_000, Seed: 1, Stations: []sim.Station{
		{Modulation: sim.QPSK, SNR: 25},
		{Modulation: sim.FM, SNR: 20},
	}})
}

func ExampleSeparate() {
	recording := collision()
	stations, model, err := ica.Separate(recording.Received, ica.BatchOptions{})
	if err != nil {
		log.Fatal(err)
	}
	H := cmat.FromRows(recording.Channel(0)...).T() // known only because this is a simulation
	fmt.Println(len(stations), "stations; ISR under −35 dB:", ica.ISR(model.Unmixing.Mul(H)) < -35)
	// Output: 2 stations; ISR under −35 dB: true
}

// Naming any part of a method runs just that algorithm. The certificate says where it ended.
func ExampleSeparate_method() {
	antennas, contrast := collision().Received, ica.CMN{G: ica.Asinh}
	var options ica.BatchOptions
	options.Method = ica.Method{Contrast: contrast, Update: ica.Shifted}
	_, model, err := ica.Separate(antennas, options)
	if err != nil {
		log.Fatal(err)
	}
	certificate, err := ica.CertifyUnmixing(antennas, model.Unmixing, contrast)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(certificate.Kind, certificate.Residual < 0.02)
	// Output: maximum true
}

func ExampleSeparator() {
	y := collision().Received
	separator, err := ica.NewSeparator(ica.Options{Channels: len(y), LookAhead: 10_000})
	if err != nil {
		log.Fatal(err)
	}
	var lanes [][]complex64
	for at := 0; at < len(y[0]); at += 1000 {
		lanes = separator.Process(lanes, [][]complex64{y[0][at : at+1000], y[1][at : at+1000], y[2][at : at+1000]})
	}
	lanes = separator.Flush(lanes) // the output lags by up to separator.Latency()
	fmt.Println(len(lanes[0]), "samples a lane;", len(separator.Stations()), "stations")
	// Output: 50000 samples a lane; 2 stations
}

// Erdogan's reflection (32) traps the plain fixed point, but not the default solver.
func ExampleSolver() {
	objective, v := ica.ExactKurtosis{-1, -1, -1}, cmat.FromRows([]complex128{1, 1, 1}).UnitRows()
	start := cmat.Identity(3).Plus(-2, v.H().Mul(v))
	for _, update := range []ica.Update{ica.FixedPoint, ica.Shifted} {
		solution, err := ica.Solver{Method: ica.Method{Update: update}}.Solve(objective, start)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v: J = %.2f, a %s\n", update, solution.Trace[len(solution.Trace)-1].Value, ica.Certify(objective, solution.Theta).Kind)
	}
	// Output:
	// fixed-point: J = 1.22, a saddle
	// shifted: J = 3.00, a maximum
}
