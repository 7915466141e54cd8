//! Draws a fitted shape as SVG.

use polysem_draw::{Markup, Wireframe};

use super::{Shape, ShapeFit, ShapeMeasurement};

impl Shape {
    /// Returns the number of dimensions that the shape is drawn in by default: 2 or 3.
    pub fn default_dimensions(&self) -> usize {
        if matches!(self, Self::Parallelepiped | Self::Prism | Self::Tetrahedron) { 3 } else { 2 }
    }
}

impl ShapeFit {
    /// Draws the points along their first two principal axes, or three if `dimensions` exceeds 2.
    /// `labels` has a label for each point, in their given order.
    pub fn draw_wireframe(&self, labels: &[&str], dimensions: usize, title: &str) -> Markup {
        let points = self.points.project_to_3d();
        let wireframe = Wireframe { points: &points, labels, edges: &self.edges };
        if dimensions > 2 { wireframe.draw_solid(title) } else { wireframe.draw_upright(title) }
    }
}

impl ShapeMeasurement {
    /// Draws the words as SVG, in 2 or 3 `dimensions`. The default is [`Shape::default_dimensions`].
    pub fn to_svg(&self, dimensions: Option<usize>) -> String {
        let Self { shape, normalized, .. } = self;
        let dimensions = dimensions.unwrap_or(shape.default_dimensions());
        let percentage = 100.0 * self.fit.points.compute_explained_variance(dimensions);
        let title = format!("{shape} {normalized:.3}, with {percentage:.0}% of the variance shown");
        let labels = Vec::from_iter(self.words.iter().map(String::as_str));
        self.fit.draw_wireframe(&labels, dimensions, &title).0
    }
}
