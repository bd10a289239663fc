package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/unmix-sdr/unmix/hw/sim"
	"github.com/unmix-sdr/unmix/ica"
	"github.com/unmix-sdr/unmix/stream"
)

// maxRequest is the most bytes in the body of a request.
const maxRequest = 4096

// routeAPI adds the JSON API, which docs/api.md describes.
func (s *Server) routeAPI(routes *http.ServeMux) {
	routes.Handle("GET /api/state", answer(func() any {
		frame, _ := s.feed.current()
		return json.RawMessage(headerOf(frame))
	}))
	routes.Handle("GET /api/methods", answer(func() any {
		return map[string][]string{
			"contrast": append([]string{automatic}, ica.ContrastNames()...),
			"update":   append([]string{automatic}, ica.UpdateNames()...),
		}
	}))
	routes.Handle("GET /api/diagnostics", answer(func() any { return s.scope.diagnostics() }))
	routes.Handle("PATCH /api/settings", command(s.scope.change))
	routes.Handle("POST /api/reset", command(func(struct{}) error { return s.scope.receiver.Change(func(*stream.Settings) {}) }))
	routes.Handle("PUT /api/demo", command(func(a sim.Actor) error {
		if s.scope.controls.Show == nil {
			return errors.New("this is not the demo")
		}
		return s.scope.controls.Show.Direct(a)
	}))
}

func answer(value func() any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value()) // the client may have gone
	}
}

// command runs do on a request's body, and answers with nothing or with a line that says what is wrong.
func command[T any](do func(T) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if request, err := parse[T](http.MaxBytesReader(w, r.Body, maxRequest)); err != nil {
			http.Error(w, fmt.Sprint("the request is not one JSON object of the documented keys: ", err), http.StatusBadRequest)
		} else if err := do(request); err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		} else {
			w.WriteHeader(http.StatusNoContent)
		}
	}
}

func parse[T any](body io.Reader) (request T, err error) {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&request); err == nil && decoder.More() {
		err = errors.New("more follows it")
	}
	return request, err
}
