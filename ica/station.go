package ica

// Station is a transmitter, as it is heard during one Span.
type Station struct {
	ID       int          // from 1, in order of appearance
	Lane     int          // the output that carries it, from 0
	Level    float64      // mean power on its lane, in dB against full scale
	Steering []complex128 // how each antenna hears it, relative to the best one
}

// Span is a stretch of frames over which the same stations are on. Its Stations are never modified.
type Span struct {
	Start, End int64
	Stations   []Station // in order of lane
}
