//! The plans that an extractor has built, so that a batch builds each once.

use std::sync::Arc;

use crate::image::view::ImageView;
use crate::options::contour::Options;
use crate::plan::Plan;
use crate::plan::network::Weights;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PlanGoal {
    Contours,
    Candidates,
}

#[derive(Debug, Default)]
pub struct PlanCache {
    weights: Option<Weights>,
    plans: Vec<(PlanGoal, Arc<Plan>)>,
}

impl PlanCache {
    pub fn with_weights(weights: Weights) -> Self {
        Self { weights: Some(weights), plans: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.plans.clear();
    }

    pub fn get_plan(&mut self, options: Options, image: &ImageView, goal: PlanGoal) -> Arc<Plan> {
        let scale = options.scale_for(image.width, image.height);
        let is_match = |(cached_goal, plan): &&(PlanGoal, Arc<Plan>)| {
            *cached_goal == goal && plan.scale == scale && plan.options == options
        };
        if let Some((_, plan)) = self.plans.iter().find(is_match) {
            return plan.clone();
        }
        let plan = Plan::new(options, scale, self.weights.as_ref());
        let plan = Arc::new(match goal {
            PlanGoal::Contours => plan,
            PlanGoal::Candidates => plan.without_scoring(),
        });
        self.plans.push((goal, plan.clone()));
        plan
    }
}
