package analysis

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/unmix-sdr/unmix/ica"
)

// Text returns the analysis as lines for a person.
func (a *Analysis) Text() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	a.writeInput(w)
	switch {
	case a.silent:
		fmt.Fprintln(w, "\nThese samples are silent: no channel varies.")
	case len(a.Stations) == 0:
		fmt.Fprintln(w, "\nNo station found: nothing stands out from the noise.")
	case a.Certificate == nil:
		a.writeStations(w)
		fmt.Fprintln(w, "\nOne channel is described as it is: parting stations on one frequency needs two antennas.")
	default:
		a.writeStations(w)
		a.writeCertificate(w)
	}
	_ = w.Flush() // a Builder cannot fail
	return text.String()
}

func (a *Analysis) automatic() bool { return a.method == ica.Method{} }

func (a *Analysis) writeInput(w io.Writer) {
	fmt.Fprintf(w, "Analyzed\tthe first %d samples (%.3g s) of %s\n", a.Samples, float64(a.Samples)/a.Input.Rate, a.Input.Name)
	if a.Damaged > 0 {
		fmt.Fprintf(w, "Damaged\t%d left out as NaN, infinite or absurd\n", a.Damaged)
	}
	fmt.Fprintf(w, "Method\t%s\n", either(a.automatic(), "automatic",
		fmt.Sprintf("%s contrast, %s update, %s orthogonalization", a.Method.Contrast, a.Method.Update, a.Method.Orthogonalization)))
	if !a.silent {
		fmt.Fprintf(w, "Eigenvalues\t%s dBFS\n", strings.Trim(fmt.Sprintf("%.1f", a.Eigenvalues), "[]"))
	}
}

func (a *Analysis) writeStations(w io.Writer) {
	fmt.Fprintln(w, "\nStation\tLevel\tKurtosis\tNoncircularity")
	for k, s := range a.Stations {
		fmt.Fprintf(w, "%d\t%.1f dBFS\t%+.2f\t%.2f\n", k+1, s.Level, s.Kurtosis, s.Noncircularity)
	}
	fmt.Fprint(w, "\nStability index I_S, at a maximum or minimum of E|G|². It must pass the other stations' noncircularity.\nStation")
	for _, G := range ica.Nonlinearities() {
		fmt.Fprintf(w, "\t%v", G)
	}
	fmt.Fprintln(w, "\tChosen")
	singular := false
	for k, s := range a.Stations {
		fmt.Fprint(w, k+1)
		for _, held := range s.Stability {
			fmt.Fprintf(w, "\t%.*f %s%s", either(held.Index < 10, 2, 0), held.Index,
				[]string{"min", "saddle", "max"}[held.Sign+1], either(held.Singular, "*", ""))
			singular = singular || held.Singular
		}
		fmt.Fprintf(w, "\t%v\n", either[any](s.Chosen != nil, s.Chosen, "none is stable"))
	}
	if singular {
		fmt.Fprintln(w, "* Many samples lie by a singularity of G, where the index does not hold.")
	}
}

func (a *Analysis) writeCertificate(w io.Writer) {
	c, contrasts := a.Certificate, a.Certificate.Contrasts
	if len(slices.Compact(slices.Clone(contrasts))) == 1 {
		contrasts = contrasts[:1]
	}
	fmt.Fprintf(w, "\nCertificate, under %s\n", strings.Join(contrasts, ", "))
	fmt.Fprintf(w, "Iterations\t%d%s: %s\n", c.Iterations, either(a.automatic(), " of the kurtosis core", ""),
		either(c.Converged, "converged", "stopped before converging"))
	fmt.Fprintf(w, "Residual\t%.2g: %s\n", c.Residual,
		either(c.Stationary, "at or close to a stationary point", "not a stationary point, so the lines below are only a guide"))
	fmt.Fprintf(w, "Matrix S\tleast eigenvalue %.3g: %s\n", c.LeastEigenvalue, either(c.PositiveDefinite,
		"positive definite, so the fixed-point update stays here", "not positive definite, so the fixed-point update may leave"))
	fmt.Fprintf(w, "Largest step\t%s\n", either(math.IsInf(float64(c.LargestStep), 1),
		"unbounded: the gradient update stays here with any step",
		fmt.Sprintf("%.3g: the gradient update stays here with any smaller step", c.LargestStep)))
	fmt.Fprintf(w, "Curvature\t%.3g to %.3g: a %s\n", c.LeastCurvature, c.MostCurvature, c.Kind)
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
