package stream

// Remember sets how many closed channels are.
func (s *Scan) Remember(channels int) { s.mostIdle = channels }
