package ica

import (
	"fmt"
	"strings"
)

func (Kurtosis) String() string { return "kurtosis" }

func namedContrasts() []Contrast {
	all := []Contrast{Kurtosis{}, BestCMN{}}
	for _, G := range Nonlinearities() {
		all = append(all, CMN{G: G})
	}
	return append(all, CircularLog, CircularSqrt, CircularSquare)
}

// ContrastNames lists the names that ParseContrast knows. Each of those contrasts prints as its name.
func ContrastNames() (names []string) {
	for _, c := range namedContrasts() {
		names = append(names, fmt.Sprint(c))
	}
	return names
}

// ParseContrast returns the contrast of that name.
func ParseContrast(name string) (Contrast, error) {
	for _, c := range namedContrasts() {
		if strings.EqualFold(name, fmt.Sprint(c)) {
			return c, nil
		}
	}
	return nil, fmt.Errorf("unknown contrast %q; choose one of %s", name, strings.Join(ContrastNames(), ", "))
}
