package ica

import (
	"cmp"
	"fmt"
	"slices"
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

// UpdateNames lists the names that ParseUpdate knows.
func UpdateNames() []string { return slices.Clone(updateNames[Shifted:]) }

// OrthogonalizationNames lists the names that ParseOrthogonalization knows.
func OrthogonalizationNames() []string { return slices.Clone(orthogonalizationNames[Symmetric:]) }

// ParseContrast returns the contrast of that name.
func ParseContrast(name string) (Contrast, error) {
	i, err := find("contrast", name, ContrastNames())
	if err != nil {
		return nil, err
	}
	return namedContrasts()[i], nil
}

// ParseUpdate returns the update of that name.
func ParseUpdate(name string) (Update, error) {
	i, err := find("update", name, UpdateNames())
	return Update(i + 1), err
}

// ParseOrthogonalization returns the orthogonalization of that name.
func ParseOrthogonalization(name string) (Orthogonalization, error) {
	i, err := find("orthogonalization", name, OrthogonalizationNames())
	return Orthogonalization(i + 1), err
}

// find returns the place of a name in a list, or −1 and an error.
func find(part, name string, names []string) (int, error) {
	if i := slices.Index(names, strings.ToLower(name)); i >= 0 {
		return i, nil
	}
	return -1, fmt.Errorf("unknown %s %q; choose one of %s", part, name, strings.Join(names, ", "))
}

// Names returns the names of the parts that run, defaults included. For the zero Method, each is "automatic".
func (m Method) Names() (contrast, update, orthogonalization string) {
	if m.automatic() {
		return "automatic", "automatic", "automatic"
	}
	if m.Contrast == nil {
		m.Contrast = Kurtosis{}
	}
	return fmt.Sprint(m.Contrast), cmp.Or(m.Update, Shifted).String(), cmp.Or(m.Orthogonalization, Symmetric).String()
}
