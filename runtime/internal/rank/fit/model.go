package main

import (
	"cmp"
	"math"
	"slices"
)

func (c *candidate) logit(weights []float64) float64 {
	sum := c.fixed
	for i, value := range c.values {
		sum += weights[i] * value
	}
	return sum
}

// recall returns the share of the evidence that is among the best ten.
func (e example) recall(weights []float64) (found float64) {
	ranked := slices.SortedStableFunc(slices.Values(e.candidates), func(a, b candidate) int { return cmp.Compare(b.logit(weights), a.logit(weights)) })
	for _, c := range ranked[:min(len(ranked), 10)] {
		found += c.share
	}
	return found
}

// fit makes the evidence as likely as it can be under a softmax over each question's
// candidates, by Newton's method. The ridge holds a feature that is seldom seen near zero.
func fit(examples []example, start []float64) []float64 {
	const ridge, longestStep, settled, mostSteps = 1, 1.5, 0.005, 30
	weights := slices.Clone(start)
	for range mostSteps {
		// Each row is one of the Hessian, and then the gradient's entry.
		system := make([][]float64, len(weights))
		for i := range system {
			system[i] = make([]float64, len(weights)+1)
			system[i][i], system[i][len(weights)] = ridge, ridge*weights[i]
		}
		for _, e := range examples {
			e.addTo(system, weights)
		}
		step := solve(system)
		length := max(slices.Max(step), -slices.Min(step))
		for i := range weights {
			weights[i] -= step[i] * min(1, longestStep/length)
		}
		if length < settled {
			break
		}
	}
	return weights
}

func (e example) addTo(system [][]float64, weights []float64) {
	odds, mean := make([]float64, len(e.candidates)), make([]float64, len(weights))
	var total, evidence float64
	for n, c := range e.candidates {
		odds[n] = math.Exp(c.logit(weights))
		total, evidence = total+odds[n], evidence+c.share
	}
	for n, c := range e.candidates {
		for i, value := range c.values {
			mean[i] += value * odds[n] / total
		}
	}
	for n, c := range e.candidates {
		expected := e.weight * evidence * odds[n] / total
		for i, value := range c.values {
			system[i][len(weights)] += value * (expected - e.weight*c.share)
			for j := 0; value != 0 && j < len(weights); j++ {
				system[i][j] += expected * value * (c.values[j] - mean[j])
			}
		}
	}
}

// solve eliminates in place. The matrix is positive definite, so it needs no pivoting.
func solve(system [][]float64) []float64 {
	for i, pivot := range system {
		for j, row := range system {
			for k, factor := i, row[i]/pivot[i]; j != i && k < len(row); k++ {
				row[k] -= factor * pivot[k]
			}
		}
	}
	solution := make([]float64, len(system))
	for i, row := range system {
		solution[i] = row[len(system)] / row[i]
	}
	return solution
}
