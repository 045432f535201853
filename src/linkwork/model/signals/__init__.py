"""What formulas read and what they give: inputs, splines, measures, drivers, outputs, sensors."""
