//! Shows the outlined scene live. The window title shows the settings.
//!
//! Up and down: the high threshold. Left and right: the confidence. 1 to 4: the scale. M: the
//! method. P: hide the scene. Escape: quit.

mod scene;

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use gestalt_contours::{Method, Options, wgpu};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

struct WindowState {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: scene::Renderer,
    settings: scene::FrameSettings,
    start_time: Instant,
}

impl WindowState {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes())?);
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(
                Box::new(event_loop.owned_display_handle()),
            ));
        let surface = instance.create_surface(window.clone())?;
        let request = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&request))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let configuration = surface
            .get_default_config(&adapter, 1, 1)
            .context("the adapter does not support the window's surface")?;
        let renderer = scene::Renderer::new(&device, configuration.format)?;
        let mut state = Self {
            window,
            surface,
            configuration,
            device,
            queue,
            renderer,
            settings: Default::default(),
            start_time: Instant::now(),
        };
        state.configure_surface();
        state.update_title();
        Ok(state)
    }

    fn configure_surface(&mut self) {
        let size = self.window.inner_size();
        self.configuration.width = size.width.max(1);
        self.configuration.height = size.height.max(1);
        self.surface.configure(&self.device, &self.configuration);
    }

    fn handle_key(&mut self, key: Key<&str>) {
        let options = &mut self.settings.options;
        match key {
            Key::Named(NamedKey::ArrowUp) => options.high = (options.high * 1.25).min(1.0),
            Key::Named(NamedKey::ArrowDown) => options.high = (options.high / 1.25).max(0.01),
            Key::Named(NamedKey::ArrowRight) => {
                options.confidence = (options.confidence + 0.05).min(1.0)
            }
            Key::Named(NamedKey::ArrowLeft) => {
                options.confidence = (options.confidence - 0.05).max(0.0)
            }
            Key::Character(digit @ ("1" | "2" | "3" | "4")) => options.scale = digit.parse().ok(),
            Key::Character("m") => {
                options.method =
                    if options.method == Method::Em { Method::Canny } else { Method::Em }
            }
            Key::Character("p") => self.settings.hides_scene ^= true,
            _ => return,
        }
        self.update_title();
    }

    fn update_title(&self) {
        let Options { method, high, confidence, .. } = self.settings.options;
        self.window.set_title(&format!(
            "gestalt: {method:?} (M), high {high:.2} (↑↓), confidence {confidence:.2} (←→), \
             hide scene (P)"
        ));
    }

    fn draw_frame(&mut self) -> Result<()> {
        self.window.request_redraw();
        let (wgpu::CurrentSurfaceTexture::Success(frame)
        | wgpu::CurrentSurfaceTexture::Suboptimal(frame)) = self.surface.get_current_texture()
        else {
            self.configure_surface();
            return Ok(());
        };
        self.settings.elapsed_seconds = self.start_time.elapsed().as_secs_f32();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.renderer.draw_frame(&self.queue, &mut encoder, &frame.texture, &self.settings)?;
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}

struct Application {
    /// `Ok(None)` until the window is created. An error ends the event loop.
    state: Result<Option<WindowState>>,
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.state = WindowState::new(event_loop).map(Some);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Ok(Some(state)) = &mut self.state else { return };
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Escape => {
                event_loop.exit()
            }
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => {
                state.handle_key(event.logical_key.as_ref())
            }
            WindowEvent::Resized(_) => state.configure_surface(),
            WindowEvent::RedrawRequested => {
                if let Err(error) = state.draw_frame() {
                    self.state = Err(error);
                }
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.state.is_err() {
            event_loop.exit();
        }
    }
}

fn main() -> Result<()> {
    let mut application = Application { state: Ok(None) };
    EventLoop::new()?.run_app(&mut application)?;
    application.state.map(drop)
}
