package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/ica"
)

const manual = "../../docs/algorithms.md"

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestEveryTableAndFigureOfThePageIsWritten(t *testing.T) {
	docs, tables := t.TempDir(), regexp.MustCompile(`(?s)-->\n\n\|.*?<!-- /`)
	path, bare := filepath.Join(docs, "algorithms.md"), tables.ReplaceAllString(read(t, manual), "--><!-- /")
	if err := os.WriteFile(path, []byte(bare), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := reproduce(docs, 2); err != nil {
		t.Fatal(err)
	}
	page := read(t, path)
	if strings.Contains(page, "--><!-- /") || strings.Contains(page, "NaN") {
		t.Error("a table is missing, or holds NaN")
	}
	for _, finding := range []string{
		"| −0.222, 0.667 ×5 |", "| 3/2 | 4.500 |", "4.4 | past the limit | stays |", "4.6 | past the limit | reaches J = 6.000 |",
		"| 4 | 4 | 1.000 | 0.500 ×4 | minimum | stays | reaches J = 4.000 |",
		"| 5 | 5 | 1.160 | 0.080, 0.560 ×4 | saddle | stays | reaches J = 5.000 |",
	} {
		if !strings.Contains(page, finding) {
			t.Errorf("the page lacks %q", finding)
		}
	}
	for _, link := range regexp.MustCompile(`figures/[\w.]+`).FindAllString(page, -1) {
		if _, err := os.Stat(filepath.Join(docs, link)); err != nil {
			t.Error(err)
		}
	}
}

func TestATableNeedsBothItsMarkers(t *testing.T) {
	for _, page := range []string{"", "<!-- x -->", "<!-- /x -->", "<!-- /x --><!-- x -->"} {
		if _, err := (table{{"heading"}}).insert(page, "x"); err == nil {
			t.Errorf("%q took a table", page)
		}
	}
}

func TestTheFindingsOnNonlinearitiesHold(t *testing.T) {
	const runs = 20
	run := func(method ica.Method, set sourceSet) tally {
		result, err := try(method, set, runs)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	rule := func(G ica.Nonlinearity, set sourceSet) tally { return run(oneUnit(set.contrast(G)), set) }

	square := rule(ica.Square, subGaussian)
	if square.failures() > 0 || !(square.level() < -30) {
		t.Errorf("z² on sub-Gaussian sources: %v", square.cells())
	}
	if chosen := run(ica.Method{Contrast: ica.BestCMN{}}, subGaussian); chosen.failures() > 0 || !(chosen.level() < square.level()) {
		t.Errorf("the choice gives %v, no better than the %v of z²", chosen.cells(), square.cells())
	}
	if tanh := run(ica.Method{Contrast: subGaussian.contrast(ica.Tanh)}, subGaussian); tanh.failures() < runs/2 {
		t.Errorf("the symmetric tanh fails only %d times", tanh.failures())
	}
	if asinh, cosh := rule(ica.Asinh, superGaussian), rule(ica.Cosh, superGaussian); !(asinh.level() < cosh.level()-3) {
		t.Errorf("on super-Gaussian sources asinh gives %v, and cosh %v", asinh.cells(), cosh.cells())
	}
	flat, round := rule(ica.Cosh, subGaussian.withAsymmetry(0.1)), rule(ica.Cosh, subGaussian.withAsymmetry(1))
	if flat.medianIterations() < 1.5*round.medianIterations() {
		t.Errorf("cosh takes %g iterations on noncircular sources, and %g on circular", flat.medianIterations(), round.medianIterations())
	}
}

func TestEveryNameOnThePageExists(t *testing.T) {
	declared := map[string]bool{}
	for _, pattern := range []string{"../../ica/*.go", "../../ica/cmat/*.go"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				for _, name := range namesDeclaredBy(node) {
					declared[name.Name] = true
				}
			}
		}
	}
	mentions := regexp.MustCompile("`([A-Z][\\w.]*)`").FindAllStringSubmatch(read(t, manual), -1)
	if len(mentions) == 0 {
		t.Fatal("the page names nothing")
	}
	for _, mention := range mentions {
		for name := range strings.SplitSeq(mention[1], ".") {
			if !declared[name] {
				t.Errorf("the page names %s, but ica has no %s", mention[1], name)
			}
		}
	}
}

func namesDeclaredBy(node ast.Node) []*ast.Ident {
	switch node := node.(type) {
	case *ast.FuncDecl:
		return []*ast.Ident{node.Name}
	case *ast.TypeSpec:
		return []*ast.Ident{node.Name}
	case *ast.ValueSpec:
		return node.Names
	case *ast.Field:
		return node.Names
	}
	return nil
}
